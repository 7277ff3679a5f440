//! The body of each answer to the page: a series of records, each a kind byte, a big-endian `u32` length, and that
//! many bytes. `page/src/stream/records.ts` reads them.
//!
//! A failure is a record too, since an HTTP error would fill the browser's console at every retry.

use std::error::Error;

use axum::{
    body::Body,
    http::header,
    response::{IntoResponse, Response},
};
use ecotone_proto::ClientError;
use prost::Message;
use tonic::{Code, Status};

/// The record that holds an encoded message.
pub(crate) fn message(message: &impl Message) -> Vec<u8> {
    record(0, &message.encode_to_vec())
}

/// The empty record that says that the run is over. Nothing follows it.
pub(crate) fn ended() -> Vec<u8> {
    record(1, &[])
}

/// The record of a failure: one byte of gRPC status code, and the reason in UTF-8. Nothing follows it.
pub(crate) fn failed(status: Status) -> Vec<u8> {
    // A status with a source was made here from a transport error, and is worded for programmers.
    let status = if status.source().is_some() { unreachable(status.into()) } else { status };
    record(2, &[&[status.code() as u8], status.message().as_bytes()].concat())
}

pub(crate) fn unreachable(error: ClientError) -> Status {
    Status::new(
        if error.is_bad_input() { Code::PermissionDenied } else { Code::Unavailable },
        error.to_string(),
    )
}

pub(crate) fn decode<M: Message + Default>(body: &[u8]) -> Result<M, Status> {
    M::decode(body).map_err(|error| Status::invalid_argument(format!("the request is malformed: {error}")))
}

pub(crate) fn respond(records: impl Into<Body>) -> Response {
    ([(header::CONTENT_TYPE, "application/octet-stream")], records.into()).into_response()
}

fn record(kind: u8, payload: &[u8]) -> Vec<u8> {
    // The length fits, since tonic refuses messages over 4 MiB.
    [&[kind][..], &(payload.len() as u32).to_be_bytes(), payload].concat()
}

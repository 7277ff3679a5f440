//! Parsers of flags' values.

use std::{
    net::{SocketAddr, ToSocketAddrs},
    num::NonZeroUsize,
    time::Duration,
};

use ecotone_recording::Deadline;

use super::Limit;

pub fn not_negative(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|number: &f64| number.is_finite() && *number >= 0.0)
        .ok_or("expected a number from 0 up")
}

pub fn positive(text: &str) -> Result<f64, &'static str> {
    not_negative(text).ok().filter(|&number| number > 0.0).ok_or("expected a number above 0")
}

pub fn duration(text: &str) -> Result<Duration, &'static str> {
    Duration::try_from_secs_f64(not_negative(text)?).or(Err("expected fewer seconds"))
}

pub fn threads(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse()
        .ok()
        .filter(|count: &NonZeroUsize| count.get() <= 1024)
        .ok_or("expected a whole number from 1 to 1024")
}

pub fn deadline(text: &str) -> Result<Deadline, &'static str> {
    match text.parse() {
        _ if text == "none" => Ok(Deadline::None),
        Ok(milliseconds) => Ok(Deadline::Milliseconds(milliseconds)),
        Err(_) => Err("expected a whole number of milliseconds, or `none`"),
    }
}

pub fn lag(text: &str) -> Result<f64, &'static str> {
    // Longer than any run, and unlike infinity a number that JSON has.
    if text == "none" {
        Ok(1e10)
    } else {
        not_negative(text).or(Err("expected a number from 0 up, or `none`"))
    }
}

pub fn pace(text: &str) -> Result<Limit<f64>, &'static str> {
    if text == "max" {
        Ok(Limit(None))
    } else {
        positive(text).map(Some).map(Limit).or(Err("expected a number above 0, or `max`"))
    }
}

pub fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let found: Vec<_> = text.to_socket_addrs().into_iter().flatten().collect();
    // "localhost" has two addresses, and more clients try the IPv4 one.
    found.into_iter().min_by_key(SocketAddr::is_ipv6).ok_or("expected host:port, such as 127.0.0.1:7420")
}

pub fn fingerprint(text: &str) -> Result<(String, String), &'static str> {
    text.rsplit_once('=').map(|(name, print)| (name.into(), print.into())).ok_or("expected NAME=FINGERPRINT")
}

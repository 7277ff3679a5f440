//! Asks browsers for the viewer's token, when other machines can reach the page.

use std::sync::Arc;

use axum::{
    extract::{Request, State},
    http::{StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Redirect, Response},
};
use subtle::ConstantTimeEq;

const COOKIE: &str = "ecotone_token";

/// `/?token=SECRET` sets a cookie and takes the secret out of the address. All else needs that cookie.
pub(crate) async fn demand(State(secret): State<Arc<str>>, request: Request, next: Next) -> Response {
    let shows_it = |pairs: &str, key: &str| {
        form_urlencoded::parse(pairs.trim().as_bytes())
            .any(|(name, value)| name == key && value.as_bytes().ct_eq(secret.as_bytes()).into())
    };
    if request.uri().query().is_some_and(|query| shows_it(query, "token")) {
        let value: String = form_urlencoded::byte_serialize(secret.as_bytes()).collect();
        let cookie = format!("{COOKIE}={value}; Path=/; HttpOnly; SameSite=Lax");
        return ([(header::SET_COOKIE, cookie)], Redirect::to("/")).into_response();
    }
    let cookies = request.headers().get_all(header::COOKIE).iter().filter_map(|value| value.to_str().ok());
    let has_cookie = cookies.flat_map(|line| line.split(';')).any(|cookie| shows_it(cookie, COOKIE));
    if has_cookie {
        next.run(request).await
    } else {
        (StatusCode::FORBIDDEN, "This viewer needs its token: open /?token=SECRET once.\n").into_response()
    }
}

//! The files of the page, embedded in the binary.

use axum::{Router, http::header, routing::get};

use crate::ViewerError;

/// Why the build script could not build the page, or empty if it did.
const PROBLEM: &str = include_str!(concat!(env!("OUT_DIR"), "/problem.txt"));

/// Path, media type and content.
const FILES: [(&str, &str, &str); 4] = [
    ("/", "text/html; charset=utf-8", include_str!("../page/static/index.html")),
    ("/main.css", "text/css; charset=utf-8", include_str!(concat!(env!("OUT_DIR"), "/main.css"))),
    ("/icon.svg", "image/svg+xml", include_str!("../page/static/icon.svg")),
    ("/main.js", "text/javascript; charset=utf-8", include_str!(concat!(env!("OUT_DIR"), "/main.js"))),
];

/// Fails if this build has no page, saying what the building machine lacked and how to fix it.
pub fn check_page() -> Result<(), ViewerError> {
    match PROBLEM {
        "" => Ok(()),
        problem => Err(ViewerError::NoPage(problem)),
    }
}

pub(crate) fn routes() -> Router {
    let mut router = Router::new();
    for (path, media_type, content) in FILES {
        router = router.route(path, get(async move || ([(header::CONTENT_TYPE, media_type)], content)));
    }
    router
}

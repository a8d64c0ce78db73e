//! The pages that show an image, a video or a PDF. They are stored with the document, and so need
//! nothing from the host that serves them.

use super::page::{escape, page};

/// An image keeps the page's width however tall it is. It gets a white ground, which is what a
/// transparent chart was drawn for.
const STYLE: &str = "\
:root{color-scheme:light dark;font:16px/1.5 system-ui,sans-serif}\
html,body{height:100%;margin:0}\
body{display:flex;flex-direction:column}\
img{flex:none;max-width:100%;margin:auto;background:#fff}\
video{width:100%;max-height:100%;margin:auto;background:#000}\
object{flex:1;width:100%;height:100%;min-height:0;border:0}\
a,p{margin:auto 0;padding:12px 24px;text-align:center;overflow-wrap:anywhere}";

/// Puts the words that follow a picture or a player in its place.
const ON_ERROR: &str = r#"onerror="this.nextSibling.hidden=false;this.remove()""#;

/// Each wrapper takes the URL of what it shows, and a title.
pub(super) type Wrapper = fn(&str, &str) -> String;

pub(super) fn image(url: &str, title: &str) -> String {
    let (url, label) = (escape(url), escape(title));
    let body = format!(r#"<img src="{url}" alt="{label}" {ON_ERROR}>"#);
    page(title, STYLE, &(body + &failure(&label, "shown")))
}

pub(super) fn video(url: &str, title: &str) -> String {
    let (url, label) = (escape(url), escape(title));
    let body = format!(
        r#"<video src="{url}" aria-label="{label}" controls autoplay playsinline {ON_ERROR}></video>"#
    );
    page(title, STYLE, &(body + &failure(&label, "played")))
}

fn failure(label: &str, verb: &str) -> String {
    format!(
        "<p hidden>{label} cannot be {verb}. The file is damaged, or this device does not know its \
         format.</p>"
    )
}

/// The link stands outside the object, because some web views leave that blank. A frame as its
/// fallback would load the file a second time.
pub(super) fn pdf(url: &str, title: &str) -> String {
    let (url, label) = (escape(url), escape(title));
    let body = format!(
        r#"<object data="{url}" type="application/pdf" aria-label="{label}"></object>
<a href="{url}" target="_blank" rel="noopener">Open {label}</a>"#
    );
    page(title, STYLE, &body)
}

/// Whether `page` is a wrapper of the PDF at `url`, as any release has written one.
pub(super) fn shows_pdf(page: &str, url: &str) -> bool {
    page.contains(&format!(r#"<body><object data="{}" type="application/pdf""#, escape(url)))
}

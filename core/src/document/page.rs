//! The frame of the pages that Easel writes itself.

/// The style sheet that gives plain HTML the look of the A2UI page.
pub(crate) const STYLE_SHEET: &str =
    concat!(include_str!("../../web/palette.css"), include_str!("../../web/easel.css"));

const NOTICE_STYLE: &str = "body{padding-top:30vh;text-align:center}p{color:var(--easel-muted)}";

/// A page that only says something. The `link` is a URL and its words.
pub(crate) fn notice_page(title: &str, text: &str, link: Option<(&str, &str)>) -> String {
    let link =
        link.map(|(url, words)| format!(r#"<a href="{}">{}</a>"#, escape(url), escape(words)));
    let body =
        format!("<h1>{}</h1><p>{}</p>{}", escape(title), escape(text), link.unwrap_or_default());
    page(title, &[STYLE_SHEET, NOTICE_STYLE].concat(), &body)
}

pub(super) fn page(title: &str, style: &str, body: &str) -> String {
    format!(
        r#"<!doctype html>
<html><head><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">
<title>{}</title><style>{style}</style></head>
<body>{body}</body></html>
"#,
        escape(title)
    )
}

/// Enough for text and for a double-quoted attribute.
pub(crate) fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

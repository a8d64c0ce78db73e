//! Which of an agent's URLs may be opened or loaded.

/// The URL in normal form, if it is one that the app may be asked to open.
pub(crate) fn to_open(text: &str) -> Option<String> {
    url::Url::parse(text)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .map(Into::into)
}

/// Whether the page may load it as a picture, a film or a sound.
pub(crate) fn is_media(text: &str) -> bool {
    ["https://", "http://", "data:image/", "data:video/", "data:audio/"]
        .iter()
        .any(|start| text.get(..start.len()).is_some_and(|given| given.eq_ignore_ascii_case(start)))
}

//! From an agent's input to a manifest and a list of files. Nothing here touches the disk.

use std::collections::BTreeMap;

use serde_json::Map;

use super::paths::{
    INDEX_FILE, MANIFEST_FILE, asset_path, checked_id, is_pdf, logical_path, web_url,
};
use super::wrapper::{self, Wrapper};
use super::{Asset, Entrypoint, Error, Kind, Manifest, NewDocument, Surface, entry_url};
use crate::capability::encode;

const MAX_ASSETS: usize = 10_000;

#[derive(PartialEq)]
pub(super) enum Content {
    Text(String),
    /// A copy of the file at this source path.
    Copy(String),
}

/// A document's files by logical path, all but the manifest.
#[derive(Default)]
pub(super) struct Files(pub BTreeMap<String, Content>);

impl Files {
    fn add(&mut self, path: &str, content: Content) -> Result<(), Error> {
        let below = format!("{path}/");
        let is_directory =
            self.0.range(below.clone()..).next().is_some_and(|(next, _)| next.starts_with(&below));
        let is_below_file =
            path.match_indices('/').any(|(end, _)| self.0.contains_key(&path[..end]));
        let is_taken = self.0.get(path).is_some_and(|earlier| *earlier != content);
        let problem = if path.split('/').next() == Some(MANIFEST_FILE) {
            "collides with the document's own manifest; rename it, or put it in a folder"
        } else if is_directory || is_below_file || is_taken {
            "collides with another of its files"
        } else {
            self.0.insert(path.to_owned(), content);
            return Ok(());
        };
        Err(Error::invalid(format!("canvas document logicalPath invalid: {path:?} {problem}")))
    }

    fn add_page(&mut self, html: String) -> Result<Option<String>, Error> {
        self.add(INDEX_FILE, Content::Text(html))?;
        Ok(Some(INDEX_FILE.to_owned()))
    }
}

pub(super) fn lay_out(input: NewDocument, created_at: String) -> Result<(Manifest, Files), Error> {
    check_options(&input)?;
    let id = match non_blank(input.id) {
        Some(id) => checked_id(&id)?.to_owned(),
        None => format!("cv_{}", uuid::Uuid::new_v4().simple()),
    };
    let title = non_blank(input.title);
    let mut files = Files::default();
    let (local_entrypoint, external_url) =
        add_entrypoint(&mut files, input.entrypoint, &input.kind, title.as_deref())?;
    let entry_url = match &local_entrypoint {
        Some(file) => entry_url(&id, file)?,
        None => external_url.clone().unwrap_or_default(),
    };
    let mut assets = Vec::new();
    for asset in input.assets {
        let logical_path = asset_path(&asset.logical_path)?;
        files.add(&logical_path, Content::Copy(asset.source_path))?;
        let content_type = non_blank(asset.content_type);
        assets.push(Asset { logical_path, content_type, extra: Map::new() });
    }
    let mut extra = input.extra;
    extra.retain(|name, _| !Manifest::FIELDS.contains(&name.as_str()));
    let manifest = Manifest {
        id,
        kind: input.kind,
        title,
        preferred_height: input.preferred_height,
        surface: input.surface,
        extra,
        created_at,
        entry_url,
        local_entrypoint,
        external_url,
        assets,
    };
    Ok((manifest, files))
}

fn check_options(input: &NewDocument) -> Result<(), Error> {
    let problem = if let Kind::Other(kind) = &input.kind {
        format!(
            "kind invalid: {kind:?} is not html_bundle, url_embed, document, image or video_asset"
        )
    } else if let Some(Surface::Other(surface)) = &input.surface {
        format!("surface invalid: {surface:?} is not assistant_message, tool_card or sidebar")
    } else if input.preferred_height.is_some_and(|height| !height.is_finite()) {
        "preferredHeight invalid: it is not a finite number".to_owned()
    } else if input.assets.len() > MAX_ASSETS {
        return Err(Error::Limit { reason: format!("over the limit of {MAX_ASSETS} assets") });
    } else {
        return Ok(());
    };
    Err(Error::invalid(format!("canvas document {problem}")))
}

/// Returns the local entry point and the external URL, of which there is at least one.
fn add_entrypoint(
    files: &mut Files,
    entrypoint: Entrypoint,
    kind: &Kind,
    title: Option<&str>,
) -> Result<(Option<String>, Option<String>), Error> {
    match entrypoint {
        Entrypoint::Html(html) => Ok((files.add_page(html)?, None)),
        Entrypoint::Url(text) => {
            let text = text.trim();
            let url =
                web_url(text).filter(|_| !text.contains(char::is_control)).ok_or_else(|| {
                    Error::invalid(
                        "canvas document entrypoint invalid: a url must be an http(s) URL",
                    )
                })?;
            let page = (*kind == Kind::Document && is_pdf(url.path()))
                .then(|| wrapper::pdf(text, title.unwrap_or("PDF")));
            Ok((page.map_or(Ok(None), |page| files.add_page(page))?, Some(text.to_owned())))
        }
        Entrypoint::Path(source) => {
            let name = servable_name(&source)?;
            files.add(&name, Content::Copy(source))?;
            let wrap: Wrapper = match kind {
                Kind::Image => wrapper::image,
                Kind::VideoAsset => wrapper::video,
                Kind::Document if is_pdf(&name) => wrapper::pdf,
                _ => return Ok((Some(name), None)),
            };
            Ok((files.add_page(wrap(&encode(&name), title.unwrap_or(&name)))?, None))
        }
    }
}

/// The base name of `source`, with `_` for whatever would keep it from being served.
fn servable_name(source: &str) -> Result<String, Error> {
    let name = source.rsplit('/').next().unwrap_or_default();
    let is_unfit = |at, c: char| c == ':' || c == '\\' || c.is_control() || (at == 0 && c == '.');
    let name: String =
        name.char_indices().map(|(at, c)| if is_unfit(at, c) { '_' } else { c }).collect();
    logical_path(&name).map_err(|_| {
        Error::invalid(format!("canvas document entrypoint invalid: {source:?} names no file"))
    })
}

fn non_blank(text: Option<String>) -> Option<String> {
    text.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
}

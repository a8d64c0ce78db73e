//! A host's documents, and the `[embed]` shortcodes that point to them.

use easel_core::document::{
    self, Block, Damaged, Embeds, Entrypoint, Kind, Manifest, NewAsset, NewDocument, Store, Surface,
};

use crate::error::Result;
use crate::host::HostHandle;

/// What a document is. Unlike the core's `Kind`, it has no case for a kind that Easel does not know.
#[derive(Debug, PartialEq, uniffi::Enum)]
pub enum DocumentKind {
    /// A page and its assets.
    HtmlBundle,
    /// A page on the web.
    UrlEmbed,
    /// A PDF or another file.
    Document,
    /// A picture.
    Image,
    /// A video.
    VideoAsset,
}

/// Where in a chat a document is meant to appear.
#[derive(Debug, PartialEq, uniffi::Enum)]
pub enum DocumentSurface {
    /// Inside the assistant's message.
    AssistantMessage,
    /// In a tool's result.
    ToolCard,
    /// Beside the chat.
    Sidebar,
}

/// A document to create.
#[derive(uniffi::Record)]
pub struct DocumentInput {
    /// A new `cv_…` id by default. A document with the same id is replaced.
    #[uniffi(default = None)]
    pub id: Option<String>,
    /// What it is.
    pub kind: DocumentKind,
    /// Its content.
    pub entrypoint: Entrypoint,
    /// Its title.
    #[uniffi(default = None)]
    pub title: Option<String>,
    /// Its height in a chat, in points.
    #[uniffi(default = None)]
    pub preferred_height: Option<u32>,
    /// Where it is meant to appear.
    #[uniffi(default = None)]
    pub surface: Option<DocumentSurface>,
    /// Further files.
    #[uniffi(default = [])]
    pub assets: Vec<NewAsset>,
}

impl From<DocumentInput> for NewDocument {
    fn from(input: DocumentInput) -> Self {
        let kind = match input.kind {
            DocumentKind::HtmlBundle => Kind::HtmlBundle,
            DocumentKind::UrlEmbed => Kind::UrlEmbed,
            DocumentKind::Document => Kind::Document,
            DocumentKind::Image => Kind::Image,
            DocumentKind::VideoAsset => Kind::VideoAsset,
        };
        let surface = input.surface.map(|surface| match surface {
            DocumentSurface::AssistantMessage => Surface::AssistantMessage,
            DocumentSurface::ToolCard => Surface::ToolCard,
            DocumentSurface::Sidebar => Surface::Sidebar,
        });
        Self {
            id: input.id,
            title: input.title,
            preferred_height: input.preferred_height.map(f64::from),
            surface,
            assets: input.assets,
            ..Self::new(kind, input.entrypoint)
        }
    }
}

/// A stored document.
#[derive(Debug, uniffi::Record)]
pub struct CanvasDocument {
    /// Its id.
    pub id: String,
    /// What it is. A kind that only another writer knows reads as `Document`.
    pub kind: DocumentKind,
    /// Its title.
    pub title: Option<String>,
    /// Its height in a chat, in points.
    pub preferred_height: Option<u32>,
    /// Where it is meant to appear.
    pub surface: Option<DocumentSurface>,
    /// When it was created, in RFC 3339 form.
    pub created_at: String,
    /// What to give a canvas to show it. It holds no token, so it can be stored.
    pub entry_url: String,
    /// The whole manifest.
    pub manifest_json: String,
}

impl From<Manifest> for CanvasDocument {
    fn from(manifest: Manifest) -> Self {
        Self {
            manifest_json: manifest.to_json(),
            id: manifest.id,
            kind: match manifest.kind {
                Kind::HtmlBundle => DocumentKind::HtmlBundle,
                Kind::UrlEmbed => DocumentKind::UrlEmbed,
                Kind::Document | Kind::Other(_) => DocumentKind::Document,
                Kind::Image => DocumentKind::Image,
                Kind::VideoAsset => DocumentKind::VideoAsset,
            },
            title: manifest.title,
            preferred_height: manifest.preferred_height.map(|height| height as u32),
            surface: manifest.surface.and_then(|surface| match surface {
                Surface::AssistantMessage => Some(DocumentSurface::AssistantMessage),
                Surface::ToolCard => Some(DocumentSurface::ToolCard),
                Surface::Sidebar => Some(DocumentSurface::Sidebar),
                Surface::Other(_) => None,
            }),
            created_at: manifest.created_at,
            entry_url: manifest.entry_url,
        }
    }
}

/// What a store holds.
#[derive(uniffi::Record)]
pub struct DocumentListing {
    /// The documents, newest first.
    pub documents: Vec<CanvasDocument>,
    /// Those that cannot be read.
    pub damaged: Vec<Damaged>,
}

/// Each of these reads or writes files, so keep them off the main thread.
#[uniffi::export]
impl HostHandle {
    /// Creates a document, or atomically replaces the one with its id.
    pub fn create_document(&self, input: DocumentInput) -> Result<CanvasDocument> {
        Ok(self.store()?.create(input.into())?.into())
    }

    /// Creates a document from OpenClaw's JSON input.
    pub fn create_document_json(&self, json: &str) -> Result<CanvasDocument> {
        Ok(self.store()?.create(NewDocument::from_json(json)?)?.into())
    }

    /// The document with this id, if there is one.
    pub fn document(&self, id: &str) -> Result<Option<CanvasDocument>> {
        Ok(if_found(self.store()?.get(id))?.map(CanvasDocument::from))
    }

    /// Every document.
    pub fn documents(&self) -> Result<DocumentListing> {
        let listing = self.store()?.list()?;
        let documents = listing.documents.into_iter().map(CanvasDocument::from).collect();
        Ok(DocumentListing { documents, damaged: listing.damaged })
    }

    /// Deletes a document, and returns whether there was one.
    pub fn delete_document(&self, id: &str) -> Result<bool> {
        Ok(if_found(self.store()?.delete(id))?.is_some())
    }

    /// Deletes the documents that are past the host's retention, and returns their ids.
    pub fn prune_documents(&self) -> Result<Vec<String>> {
        Ok(self.store()?.prune()?)
    }

    /// Takes the `[embed]` shortcodes out of an assistant's message.
    pub fn embeds(&self, text: &str) -> Result<Embeds> {
        Ok(document::extract_embeds(text, Some(self.store()?)))
    }

    /// Splits an assistant's message into its text and its embeds, in order.
    pub fn message_blocks(&self, text: &str) -> Result<Vec<Block>> {
        Ok(document::embed_blocks(text, Some(self.store()?)))
    }
}

impl HostHandle {
    fn store(&self) -> Result<&Store> {
        Ok(self.running()?.documents()?)
    }
}

fn if_found<T>(result: std::result::Result<T, document::Error>) -> Result<Option<T>> {
    match result {
        Err(document::Error::NotFound { .. }) => Ok(None),
        result => Ok(Some(result?)),
    }
}

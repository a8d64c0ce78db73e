package dev.easel

import dev.easel.ffi.CanvasDocument
import dev.easel.ffi.DocumentInput
import dev.easel.ffi.DocumentKind
import dev.easel.ffi.DocumentListing
import dev.easel.ffi.EmbeddedText
import dev.easel.ffi.Entrypoint
import dev.easel.ffi.HostHandle
import dev.easel.ffi.MessageBlock
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.withContext

/** A host's document store. To show a document, give its `entryUrl` to a canvas. */
class Documents internal constructor(private val host: Native<HostHandle>) {
    /** Stores a document. One with the same id is replaced atomically, and pages that show it reload. */
    suspend fun create(input: DocumentInput): CanvasDocument = onDisk { createDocument(input) }

    /** Stores one HTML page. */
    suspend fun createHtml(html: String, title: String? = null, id: String? = null): CanvasDocument = create(
        DocumentInput(
            id = id,
            kind = DocumentKind.HTML_BUNDLE,
            entrypoint = Entrypoint.Html(html.wellFormed()),
            title = title?.wellFormed(),
        ),
    )

    /** Stores a document described in OpenClaw's JSON, as an agent writes it. */
    suspend fun createFromJson(json: String): CanvasDocument = onDisk { createDocumentJson(json.wellFormed()) }

    /** The document with this [id], if there is one. */
    suspend fun get(id: String): CanvasDocument? = onDisk { document(id) }

    /** Every document, newest first, and apart from them those that cannot be read. */
    suspend fun list(): DocumentListing = onDisk { documents() }

    /** False if there was no such document. */
    suspend fun delete(id: String): Boolean = onDisk { deleteDocument(id) }

    /** Deletes the documents that are past the host's retention, and returns their ids. */
    suspend fun prune(): List<String> = onDisk { pruneDocuments() }

    /** An assistant's [message] as text and `[embed …]` previews, in their order. */
    suspend fun blocks(message: String): List<MessageBlock> = onDisk { messageBlocks(message.wellFormed()) }

    /** Takes the `[embed …]` previews out of an assistant's [message]. */
    suspend fun embeds(message: String): EmbeddedText = onDisk { embeds(message.wellFormed()) }

    private suspend fun <R> onDisk(block: HostHandle.() -> R): R = withContext(Dispatchers.IO) { host.call(block) }
}

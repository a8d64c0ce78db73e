package dev.easel

import dev.easel.ffi.EaselException
import dev.easel.ffi.HostHandle
import dev.easel.ffi.PushReport
import dev.easel.ffi.SurfaceStream
import java.io.File

/** A host's A2UI state. Changes reach every canvas that shows it, but present none. */
class Surfaces internal constructor(private val host: Native<HostHandle>) {
    /** The ids of all surfaces. */
    val ids: List<String> get() = host.call { surfaceIds() }

    /** The JSON that tells an agent which A2UI versions and catalogs it can use. */
    val capabilities: String get() = host.call { capabilities() }

    /** Applies all of [messages], or throws [EaselException.Refused] and applies none. */
    fun push(messages: String, strict: Boolean = false): PushReport = host.call { push(messages.wellFormed(), strict) }

    /** Starts applying messages while a model is still writing them. */
    fun stream(strict: Boolean = false): A2uiStream = A2uiStream(host.call { stream(strict) })

    /** Removes every surface. */
    fun reset(): Unit = host.call { reset() }

    /** A surface's data model as JSON, with what the user has typed. */
    fun data(surfaceId: String): String = host.call { data(surfaceId) }

    /** What the user sees, as indented text: one surface, or all. */
    fun outline(surfaceId: String? = null): String = host.call { outline(surfaceId) }

    /** Adds the app's own components and functions: an A2UI catalog and the ES module behind it. */
    fun registerCatalog(catalogJson: String, module: String): Unit = host.call { registerCatalog(catalogJson, module) }

    /** All surfaces and what was typed into them, except obscured fields, for [restore]. */
    fun save(): String = host.call { save() }

    /** Replaces all surfaces with [saved] ones. Register catalogs first. */
    fun restore(saved: String): Unit = host.call { restore(saved) }

    /** Writes [save]'s result to [file], atomically. Blocks. */
    fun saveTo(file: File): Unit = file.replaceContent(save().encodeToByteArray())

    /** Restores what [saveTo] wrote, if [file] exists. Blocks. */
    fun restoreFrom(file: File) {
        file.contentIfPresent()?.let { restore(it.decodeToString()) }
    }
}

/**
 * A2UI that arrives in chunks, split anywhere. Each component shows as soon as it is complete.
 *
 * A message that proves invalid is rolled back and listed in a report's `errors`.
 */
class A2uiStream internal constructor(stream: SurfaceStream) : AutoCloseable {
    private val native = Native("stream", stream)
    private var halfCharacter = ""

    /** Takes the next UTF-8 bytes, and reports on the messages that they complete. */
    fun feed(chunk: ByteArray): PushReport = native.call { feed(chunk) }

    /** Takes the next text, which may end inside a surrogate pair. */
    @Synchronized
    fun feed(chunk: String): PushReport {
        val text = halfCharacter + chunk
        halfCharacter = text.takeLast(1).filter(Char::isHighSurrogate)
        return feed(text.removeSuffix(halfCharacter).encodeToByteArray())
    }

    /** Ends the stream, and reports on its last message. */
    fun finish(): PushReport = use { native.call { finish() } }

    /** Ends the stream. A message that was cut off is rolled back. */
    override fun close(): Unit = native.close {}
}

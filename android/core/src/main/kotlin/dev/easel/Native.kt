package dev.easel

import dev.easel.ffi.EaselException
import kotlinx.coroutines.CancellationException
import java.util.concurrent.atomic.AtomicBoolean

/** Owns a Rust object, and turns its use after [close] into [EaselException.Closed]. */
internal class Native<T : AutoCloseable>(private val name: String, private val handle: T) {
    private val closed = AtomicBoolean()

    inline fun <R> call(block: T.() -> R): R = try {
        handle.block()
    } catch (error: IllegalStateException) {
        // What generated code throws for a freed object.
        if (!closed.get() || error is CancellationException) throw error
        throw EaselException.Closed("the $name is closed")
    }

    /** For calls that a view may make at any time, and that mean nothing after [close]. */
    inline fun <R> callIfOpen(block: T.() -> R): R? = try {
        call(block)
    } catch (_: EaselException.Closed) {
        null
    }

    fun close(stop: T.() -> Unit) {
        if (!closed.getAndSet(true)) handle.use(stop)
    }
}

/** Rust takes only valid Unicode, but a page or a model can produce half a surrogate pair. */
internal fun String.wellFormed(): String = if (none(Char::isSurrogate)) this else encodeToByteArray().decodeToString()

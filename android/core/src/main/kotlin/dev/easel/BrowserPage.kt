package dev.easel

import dev.easel.ffi.ServedPage
import dev.easel.ffi.UserAction
import kotlinx.coroutines.flow.Flow

/** One thing served on loopback for a browser to show, until it is closed. */
class BrowserPage internal constructor(private val host: EaselHost, handle: ServedPage) : AutoCloseable {
    private val native = Native("page", handle)
    private val events = Events(handle.events())

    /** The page's address. Its token opens this page only; keep it out of logs. */
    val url: String get() = native.call { url() }

    /** What the user did, as in [EaselCanvas.actions]. */
    val actions: Flow<UserAction> = events.actions

    /** Links that the user taps in A2UI. */
    val links: Flow<String> = events.links

    /** Faults that no call could report, such as a port that was lost in the background. */
    val problems: Flow<String> = events.problems

    /** Closes the page's port and ends its flows. */
    override fun close() {
        native.close { shutdown() }
        host.forget(this)
    }
}

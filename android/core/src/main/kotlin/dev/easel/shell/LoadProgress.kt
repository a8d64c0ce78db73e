package dev.easel.shell

import dev.easel.ffi.ViewEvent

/**
 * Turns the callbacks of a new Android WebView into the events of one load.
 *
 * WebView also says "finished" for a jump to a fragment and for a navigation that was abandoned.
 */
class LoadProgress(private val load: ULong, private val send: (ViewEvent) -> Unit) {
    private var isLoading = false

    /** Whether a page has arrived, or the load has failed. */
    var hasOutcome: Boolean = false
        private set

    /** The main frame committed [url]. */
    fun started(url: String) {
        hasOutcome = true
        isLoading = true
        send(ViewEvent.Started(load, url))
    }

    /** WebView called `onPageFinished`. */
    fun finished() {
        when {
            isLoading -> send(ViewEvent.Finished(load))
            !hasOutcome -> failed("the address gave no page to show")
        }
        isLoading = false
    }

    /** The main frame met a network error, or an HTTP [status] of 400 or more. */
    fun failed(reason: String, status: Int? = null) {
        hasOutcome = true
        send(ViewEvent.Failed(load, status?.toUShort(), reason))
    }
}

package dev.easel.view

import androidx.webkit.ProfileStore
import java.util.UUID

private const val PREFIX = "dev.easel."

/**
 * The name of the WebView profile that keeps the canvases' cookies and storage apart from the app's.
 *
 * Each run of the app has a new one, because a port, and so an origin, may go to another document
 * next time. Android cannot delete a profile in the run that used it, so the next run does.
 */
internal val canvasProfile: String by lazy {
    val store = ProfileStore.getInstance()
    store.allProfileNames.filter { it.startsWith(PREFIX) }.forEach(store::deleteProfile)
    "$PREFIX${UUID.randomUUID()}"
}

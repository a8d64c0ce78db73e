package dev.easel.view

import android.net.Uri
import android.webkit.WebView
import androidx.webkit.ProfileStore
import androidx.webkit.WebViewCompat
import java.util.UUID

/**
 * The WebView profiles that keep the canvases' cookies and storage apart from the app's. Main thread only.
 *
 * Each run of the app has new ones, because a port, and so an origin, may go to another document
 * next time. Android cannot delete a profile in the run that used it, so the next run does.
 */
internal object Profiles {
    private const val PREFIX = "dev.easel."
    private const val LOOPBACK = "127.0.0.1"

    private val prefixOfRun: String by lazy {
        val store = ProfileStore.getInstance()
        store.allProfileNames.filter { it.startsWith(PREFIX) }.forEach(store::deleteProfile)
        "$PREFIX${UUID.randomUUID()}"
    }

    /** Gives [view] the profile for [url]. Call it before anything else is done with the view. */
    fun assign(view: WebView, url: Uri) =
        WebViewCompat.setProfile(view, prefixOfRun + if (url.host == LOOPBACK) ".local" else ".web")
}

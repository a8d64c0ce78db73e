package androidx.webkit

import android.net.Uri
import android.webkit.WebView

abstract class JavaScriptReplyProxy

interface ProfileStore {
    val allProfileNames: List<String>

    fun deleteProfile(name: String): Boolean

    companion object {
        fun getInstance(): ProfileStore = TODO()
    }
}

interface ScriptHandler

class WebMessageCompat {
    val data: String? get() = TODO()
    val type: Int get() = TODO()

    companion object {
        const val TYPE_STRING: Int = 0
    }
}

object WebViewCompat {
    fun addDocumentStartJavaScript(webView: WebView, script: String, allowedOriginRules: Set<String>): ScriptHandler =
        TODO()

    fun addWebMessageListener(
        webView: WebView,
        jsObjectName: String,
        allowedOriginRules: Set<String>,
        listener: WebMessageListener,
    ): Unit = TODO()

    fun setAudioMuted(webView: WebView, mute: Boolean): Unit = TODO()

    fun setProfile(webView: WebView, profileName: String): Unit = TODO()

    fun interface WebMessageListener {
        fun onPostMessage(
            view: WebView,
            message: WebMessageCompat,
            sourceOrigin: Uri,
            isMainFrame: Boolean,
            replyProxy: JavaScriptReplyProxy,
        )
    }
}

object WebViewFeature {
    const val DOCUMENT_START_SCRIPT: String = "DOCUMENT_START_SCRIPT"
    const val MULTI_PROFILE: String = "MULTI_PROFILE"
    const val MUTE_AUDIO: String = "MUTE_AUDIO"
    const val WEB_MESSAGE_LISTENER: String = "WEB_MESSAGE_LISTENER"

    fun isFeatureSupported(feature: String): Boolean = TODO()
}

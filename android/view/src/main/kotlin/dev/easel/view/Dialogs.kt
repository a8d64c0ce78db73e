package dev.easel.view

import android.app.Activity
import android.app.AlertDialog
import android.app.Dialog
import android.content.Context
import android.content.ContextWrapper
import android.content.DialogInterface
import android.graphics.Color
import android.net.Uri
import android.view.View
import android.webkit.JsPromptResult
import android.webkit.JsResult
import android.webkit.WebChromeClient.CustomViewCallback
import android.widget.EditText
import androidx.core.view.WindowCompat
import androidx.core.view.WindowInsetsCompat
import androidx.core.view.WindowInsetsControllerCompat
import dev.easel.ffi.ViewEvent
import dev.easel.shell.ViewLink

/**
 * The windows that a page opens: `alert`, `confirm`, `prompt` and full-screen video.
 *
 * WebView has dialogs of its own, but nothing can close them, and an open one blocks the page.
 */
internal class Dialogs(private val context: Context, private val link: ViewLink) {
    private var question: Dialog? = null
    private var fullScreen: Dialog? = null

    fun alert(url: String?, message: String?, result: JsResult) = ask(url, message, result) {
        setPositiveButton(android.R.string.ok) { _, _ -> result.confirm() }
    }

    fun confirm(url: String?, message: String?, result: JsResult) = ask(url, message, result) {
        setPositiveButton(android.R.string.ok) { _, _ -> result.confirm() }
        setNegativeButton(android.R.string.cancel) { _, _ -> result.cancel() }
    }

    fun prompt(url: String?, message: String?, suggestion: String?, result: JsPromptResult) =
        ask(url, message, result) {
            val field = EditText(context).apply { setText(suggestion) }
            setView(field)
            setPositiveButton(android.R.string.ok) { _, _ -> result.confirm(field.text.toString()) }
            setNegativeButton(android.R.string.cancel) { _, _ -> result.cancel() }
        }

    fun enterFullScreen(content: View, callback: CustomViewCallback) {
        if (fullScreen != null || !canOpenWindow()) return callback.onCustomViewHidden()
        content.setBackgroundColor(Color.BLACK)
        content.keepScreenOn = true
        fullScreen = Dialog(context, android.R.style.Theme_Black_NoTitleBar_Fullscreen).apply {
            setContentView(content)
            setOnCancelListener {
                fullScreen = null
                callback.onCustomViewHidden()
            }
            show()
            window?.let { WindowCompat.getInsetsController(it, it.decorView) }?.run {
                systemBarsBehavior = WindowInsetsControllerCompat.BEHAVIOR_SHOW_TRANSIENT_BARS_BY_SWIPE
                hide(WindowInsetsCompat.Type.systemBars())
            }
        }
    }

    /** The page left full screen by itself. */
    fun exitFullScreen() {
        fullScreen?.dismiss()
        fullScreen = null
    }

    /** Closes whatever is open, and tells the page that it was cancelled. */
    fun cancel() {
        question?.cancel()
        fullScreen?.cancel()
    }

    private fun ask(url: String?, message: String?, result: JsResult, addButtons: AlertDialog.Builder.() -> Unit) {
        if (!canOpenWindow() || !link.allowsDialog()) return result.cancel()
        question = AlertDialog.Builder(context)
            // The host's name keeps a site from passing for the app.
            .setTitle(Uri.parse(url.orEmpty()).host)
            .setMessage(message)
            .setOnCancelListener { result.cancel() }
            .setOnDismissListener(::onQuestionClosed)
            .apply(addButtons)
            .show()
    }

    private fun onQuestionClosed(dialog: DialogInterface) {
        if (question === dialog) question = null
        link.send(ViewEvent.DialogClosed)
    }

    private fun canOpenWindow(): Boolean = context.find<Activity>()?.isFinishing == false
}

/** This context, or the first that it wraps, which is a [T]. */
internal inline fun <reified T> Context.find(): T? =
    generateSequence(this) { (it as? ContextWrapper)?.baseContext }.filterIsInstance<T>().firstOrNull()

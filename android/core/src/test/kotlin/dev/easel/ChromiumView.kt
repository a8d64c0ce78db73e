package dev.easel

import dev.easel.ffi.Effect
import dev.easel.ffi.ViewEvent
import dev.easel.ffi.WebStorage
import dev.easel.ffi.messageHandlerName
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.future.await
import kotlinx.coroutines.launch
import java.io.PrintWriter
import java.net.URLDecoder
import java.net.URLEncoder
import java.util.Base64
import kotlin.concurrent.thread

/** A real Chromium as a canvas's view. */
class ChromiumView(canvas: EaselCanvas, scope: CoroutineScope) : TestView(canvas, WebStorage.SHARED) {
    private val chromium = Chromium(scope, link::send)

    override fun perform(effect: Effect) = when (effect) {
        is Effect.Load -> chromium.open(effect.url, effect.load)
        is Effect.RunScript -> chromium.order("script", effect.request, effect.script)
        is Effect.Capture -> chromium.order("capture", effect.request, effect.format.name.lowercase())
        else -> Unit
    }

    fun click(selector: String) = chromium.order("click", selector)

    fun type(selector: String, text: String) = chromium.order("type", selector, text)

    override fun close() {
        super.close()
        chromium.close()
    }
}

/** The process at the other end of tests/browser/android-view.js. */
class Chromium(scope: CoroutineScope, onEvent: (ViewEvent) -> Unit = {}) : AutoCloseable {
    private val process = ProcessBuilder("node", "tests/browser/android-view.js")
        .redirectError(ProcessBuilder.Redirect.INHERIT)
        .start()
    private val orders = PrintWriter(process.outputStream, true)
    private val reader = thread {
        process.inputStream.reader().forEachLine { line ->
            onEvent(event(line.split(" ").map { URLDecoder.decode(it, "UTF-8") }))
        }
    }
    private val watchdog = scope.launch {
        process.onExit().await()
        error("the browser ended early; its reason is above")
    }

    fun open(url: String, load: ULong = 0u) = order("load", load, url, messageHandlerName())

    fun order(vararg words: Any) = orders.println(words.joinToString(" ") { URLEncoder.encode("$it", "UTF-8") })

    override fun close() {
        watchdog.cancel()
        orders.close()
        reader.join()
    }

    private fun event(words: List<String>) = when (words[0]) {
        "started" -> ViewEvent.Started(words[1].toULong(), words[2])
        "finished" -> ViewEvent.Finished(words[1].toULong())
        "message" -> ViewEvent.Message(words[1], words[2], words[3].toBoolean())
        "result" -> ViewEvent.ScriptResult(words[1].toULong(), words[2], null)
        "captured" -> ViewEvent.Captured(words[1].toULong(), Base64.getDecoder().decode(words[2]), words[3].toUInt())
        else -> error("unknown event $words")
    }
}

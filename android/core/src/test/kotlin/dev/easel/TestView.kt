package dev.easel

import dev.easel.ffi.Effect
import dev.easel.ffi.ViewEvent
import dev.easel.ffi.WebStorage
import dev.easel.shell.LoadProgress
import dev.easel.shell.ViewLink
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.flow.MutableStateFlow
import kotlinx.coroutines.flow.first
import kotlinx.coroutines.flow.mapNotNull
import kotlinx.coroutines.flow.update
import kotlinx.coroutines.launch

/** Records a canvas's effects and carries them out. */
abstract class TestView(canvas: EaselCanvas, storage: WebStorage) : AutoCloseable {
    val link = ViewLink(canvas, storage)
    val effects = MutableStateFlow(emptyList<Effect>())
    val loads get() = effects.value.filterIsInstance<Effect.Load>()

    abstract fun perform(effect: Effect)

    fun startIn(scope: CoroutineScope) = scope.launch {
        link.effects.collect { effect ->
            perform(effect)
            effects.update { it + effect }
        }
    }

    /** Waits for the effect of type [T] at [index] among those that are [wanted]. */
    suspend inline fun <reified T : Effect> await(index: Int = 0, crossinline wanted: (T) -> Boolean = { true }) =
        effects.mapNotNull { it.filterIsInstance<T>().filter(wanted).getOrNull(index) }.first()

    /** Waits for the script that tells the page what became of the action with this [id]. */
    suspend fun statusOf(id: String) = await<Effect.RunScript> { """"id":"$id"""" in it.script }.script

    override fun close() = link.close()
}

/** A view with no browser, in which every page loads at once and every script gives "2". */
class FakeView(canvas: EaselCanvas, storage: WebStorage = WebStorage.FOR_EACH_SITE) : TestView(canvas, storage) {
    var onLoad: LoadProgress.(url: String) -> Unit = {
        started(it)
        finished()
    }
    var scriptAnswer: String? = """{"value":"2"}"""

    override fun perform(effect: Effect) {
        when (effect) {
            is Effect.Load -> LoadProgress(effect.load, link::send).onLoad(effect.url)
            is Effect.RunScript -> scriptAnswer?.let { link.send(ViewEvent.ScriptResult(effect.request, it, null)) }
            is Effect.Capture -> link.send(ViewEvent.Captured(effect.request, byteArrayOf(1, 2, 3), effect.maxWidth))
            else -> Unit
        }
    }

    /** Sends an action as the last loaded page would, or as another sender. */
    suspend fun post(name: String, origin: String? = null, isMainFrame: Boolean = true) {
        val own = await<Effect.Load>().run { loads.last().url.substringBefore("/__openclaw__") }
        link.send(ViewEvent.Message("""{"userAction":{"id":"$name","name":"$name"}}""", origin ?: own, isMainFrame))
    }
}

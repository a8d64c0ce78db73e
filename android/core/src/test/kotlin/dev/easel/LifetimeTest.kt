package dev.easel

import dev.easel.ffi.CanvasState
import dev.easel.ffi.EaselException
import dev.easel.ffi.Effect
import dev.easel.ffi.HostHandle
import dev.easel.ffi.NodeConfig
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.asCoroutineDispatcher
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitAll
import kotlinx.coroutines.flow.toList
import kotlinx.coroutines.withContext
import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Assertions.assertFalse
import org.junit.jupiter.api.Test
import java.io.File
import java.util.concurrent.CopyOnWriteArrayList
import java.util.concurrent.Executors

/** Calls from many threads, during `close` and after it. */
class LifetimeTest {
    @Test
    fun `calls from sixteen threads each take effect once`() = withHost {
        val view = fakeView()
        canvas.present(document())
        host.surfaces.push(FORM)
        val threads = keep(Executors.newFixedThreadPool(16).asCoroutineDispatcher())
        List(160) { number ->
            async(threads) {
                val update = """{"surfaceId":"main","path":"/k$number","value":1}"""
                host.surfaces.push("""{"version":"v0.9","updateDataModel":$update}""")
                assertEquals("2", canvas.eval("step$number"))
                host.canvas().close()
            }
        }.awaitAll()

        assertEquals(160, Regex("k\\d+").findAll(host.surfaces.data("main")).count())
        view.await<Effect.RunScript>(159) { "step" in it.script }
        assertEquals(160, view.effects.value.filterIsInstance<Effect.RunScript>().count { "step" in it.script })
    }

    @Test
    fun `a host that closes while threads use it fails them cleanly and closes all that they made`() = withHost {
        repeat(20) {
            val host = EaselHost(File(dir, "racing"))
            val made = CopyOnWriteArrayList<EaselCanvas>()
            val isBusy = CompletableDeferred<Unit>()
            val workers = List(4) {
                async(Dispatchers.IO) {
                    assertThrows<EaselException.Closed> {
                        while (true) {
                            made += host.canvas()
                            host.surfaces.reset()
                            if (made.size >= 4) isBusy.complete(Unit)
                        }
                    }
                }
            }
            isBusy.await()
            host.close()
            workers.awaitAll()
            made.forEach { canvas -> assertEquals(0, canvas.actions.toList().size) }
        }
    }

    @Test
    fun `a caller with no dispatcher can block after a command, and the host still serves`() = withHost {
        val view = fakeView()
        val url = document()
        withContext(Dispatchers.Unconfined) {
            canvas.present(url)
            assertContains(Thread.currentThread().name, "DefaultDispatcher")
            assertContains(fetch(view.await<Effect.Load>().url).body, "Hello")
        }
    }

    @Test
    fun `after close, every call says so`() = withHost {
        val view = fakeView()
        canvas.present(document())
        val page = host.serve()
        val config = NodeConfig(page.url.substringBefore("/__openclaw__"), "Test", "android")
        val secrets = secretsIn(dir)
        val node = OpenClawNode(canvas, config, secrets)
        repeat(2) { host.close() }

        val calls = listOf<suspend () -> Any?>(
            { host.canvas() },
            { host.inlineCanvas("/") },
            { host.serve() },
            { host.surfaces.stream() },
            { host.surfaces.save() },
            { host.documents.list() },
            { host.documents.blocks("Hi") },
            { canvas.eval("1") },
            { canvas.setTarget("") },
            { page.url },
            { node.sendEvent("ping") },
            { OpenClawNode(canvas, config, secrets) },
        )
        for (call in calls) assertThrows<EaselException.Closed> { call() }
        assertEquals(CanvasState.DETACHED, canvas.state.value)
        assertFalse(view.link.allowsNavigation("about:blank", isMainFrame = true, isUserTap = false))
    }

    @Test
    fun `generated objects use nothing of java-lang-ref, which Android 8 has only in part`() {
        val code = HostHandle::class.java.getResource("HostHandle.class")!!.readText(Charsets.ISO_8859_1)
        assertContains(code, "uniffiCloneHandle")
        assertFalse("java/lang/ref/" in code)
    }
}

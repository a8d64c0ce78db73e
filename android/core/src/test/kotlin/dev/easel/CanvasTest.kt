package dev.easel

import dev.easel.ffi.CanvasConfig
import dev.easel.ffi.CanvasState
import dev.easel.ffi.EaselException
import dev.easel.ffi.Effect
import dev.easel.ffi.ImageFormat
import dev.easel.ffi.Placement
import dev.easel.ffi.ViewEvent
import kotlinx.coroutines.CoroutineStart.UNDISPATCHED
import kotlinx.coroutines.async
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.flow.first
import kotlinx.coroutines.flow.toList
import kotlinx.coroutines.launch
import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Assertions.assertFalse
import org.junit.jupiter.api.Test
import java.io.File
import java.net.ConnectException
import kotlin.time.Duration
import kotlin.time.Duration.Companion.hours

class CanvasTest {
    @Test
    fun `a command with no view, or while disabled, fails and changes nothing`() = withHost {
        assertFails("NODE_BACKGROUND_UNAVAILABLE") { canvas.push(FORM) }
        fakeView()
        canvas.setEnabled(false)
        assertFails("CANVAS_DISABLED") { canvas.push(FORM) }
        assertEquals(emptyList<String>(), host.surfaces.ids)
    }

    @Test
    fun `a refused push names its line and applies nothing`() = withHost {
        fakeView()
        val error = assertFails("INVALID_REQUEST") { canvas.push(FORM + "\n" + """{"type":"form"}""") }
        assertEquals(4u, (error as EaselException).diagnostics.first().line)
        assertEquals(emptyList<String>(), host.surfaces.ids)
        assertFails("INVALID_REQUEST") { canvas.invoke("canvas.paint") }
        assertThrows<EaselException.Invalid> { canvas.snapshot(maxWidth = -1) }
    }

    @Test
    fun `placement and snapshot options reach the view`() = withHost {
        val view = fakeView()
        val placement = Placement(10.0, 20.0, 300.0, null)
        canvas.present(document(), placement)
        assertEquals(placement, view.await<Effect.Show>().placement)
        assertEquals(listOf<Byte>(1, 2, 3), canvas.snapshot(ImageFormat.JPEG, 640, quality = 0.5).image.toList())
        view.await<Effect.Capture>().run { assertEquals(640u to 0.5, maxWidth to quality) }
    }

    @Test
    fun `cancelling a coroutine frees the queue for the next command`() = withHost {
        val view = fakeView()
        canvas.navigate(document())
        view.scriptAnswer = null
        val stuck = launch { canvas.eval("never", timeout = 1.hours) }
        view.await<Effect.RunScript>()
        val next = async(start = UNDISPATCHED) { canvas.hide(timeout = 1.hours) }
        stuck.cancelAndJoin()
        next.await()
        view.await<Effect.Hide>()
    }

    @Test
    fun `a command that outlasts its timeout fails`() = withHost {
        fakeView().onLoad = {}
        assertFails("TIMEOUT") { canvas.present(document(), timeout = Duration.ZERO) }
    }

    @Test
    fun `commands run in the order of their calls`() = withHost {
        val view = fakeView()
        canvas.navigate(document())
        val names = List(50) { "step$it" }
        names.map { async { canvas.eval(it) } }.forEach { it.await() }
        view.await<Effect.RunScript>(names.lastIndex) { "step" in it.script }
        val scripts = view.effects.value.filterIsInstance<Effect.RunScript>().filter { "step" in it.script }
        assertEquals(names, scripts.map { Regex("step\\d+").find(it.script)?.value })
    }

    @Test
    fun `a failed load says why`() = withHost {
        fakeView().onLoad = { failed("Not Found", 404) }
        assertContains(assertFails("CANVAS_LOAD_FAILED") { canvas.navigate(document()) }.reason, "404")
    }

    @Test
    fun `the port is closed in the background, and serves the same URL afterwards`() = withHost {
        val view = fakeView()
        canvas.present(document())
        val url = view.await<Effect.Load>().url
        view.link.setForeground(false)
        canvas.state.first { it == CanvasState.BACKGROUND }
        assertThrows<ConnectException> { fetch(url) }
        view.link.setForeground(true)
        assertContains(fetch(url).body, "Hello")
        assertEquals("2", canvas.eval("1+1"))
    }

    @Test
    fun `a screen that stops after the next has started does not take the canvas with it`() = withHost {
        val old = fakeView()
        canvas.present(document())
        val new = fakeView()
        old.link.setForeground(false)
        old.close()
        assertEquals("2", canvas.eval("1+1"))
        assertEquals(old.loads.single().url, new.await<Effect.Load>().url)
    }

    @Test
    fun `a dead web process is reloaded, but not for ever`() = withHost {
        val view = fakeView()
        canvas.present(document())
        repeat(3) {
            view.await<Effect.Load>(it)
            view.link.send(ViewEvent.ProcessGone(crashed = true))
        }
        assertContains(canvas.problems.first(), "not loaded again")
    }

    @Test
    fun `a PDF goes to the native viewer`() = withHost {
        val view = fakeView()
        File(dir, "state/canvas").apply { mkdirs() }.resolve("a.pdf").writeText("%PDF-1.4")
        canvas.present("/__openclaw__/canvas/a.pdf")
        assertEquals("%PDF-1.4", fetch(view.await<Effect.Load> { it.pdf }.url).body)
    }

    @Test
    fun `only the loaded page's main frame can act`() = withHost {
        val view = fakeView()
        canvas.present(document())
        view.post("framed", isMainFrame = false)
        view.post("foreign", origin = "https://example.com")
        view.post("own")
        assertEquals("own", canvas.actions.first().name)
    }

    @Test
    fun `half a character from a page does not throw on the UI thread`() = withHost {
        val view = fakeView()
        canvas.present(document())
        view.post("cut\uD83D")
        assertEquals("cut?", canvas.actions.first().name)
    }

    @Test
    fun `the app can report an action's delivery itself`() = withHost {
        val manual = host.canvas(CanvasConfig(manualActionStatus = true))
        val view = fakeView(manual)
        manual.present(document())
        view.post("order")
        manual.reportAction(manual.actions.first(), failure = "out of stock")
        view.await<Effect.RunScript> { "out of stock" in it.script }
    }

    @Test
    fun `a tapped link goes to the app, and other schemes nowhere`() = withHost {
        val view = fakeView()
        canvas.present(document())
        val link = async(start = UNDISPATCHED) { canvas.links.first() }
        for (url in listOf("file:///data/x", "content://app/x", "intent:#Intent;end", "https://example.com/")) {
            assertFalse(view.link.allowsNavigation(url, isMainFrame = true, isUserTap = true), url)
        }
        assertEquals("https://example.com/", link.await())
    }

    @Test
    fun `closing the host fails a waiting command, ends the flows and leaves views harmless`() = withHost {
        val view = fakeView().apply { onLoad = {} }
        val url = document()
        val waiting = async { runCatching { canvas.present(url, timeout = 1.hours) } }
        view.await<Effect.Load>()
        host.close()

        assertThrows<EaselException> { waiting.await().getOrThrow() }
        assertEquals(0, canvas.actions.toList().size)
        assertThrows<EaselException.Closed> { canvas.hide() }
        assertThrows<EaselException.Closed> { host.surfaces.push(FORM) }
        view.post("late")
        view.link.setForeground(true)
        assertEquals(0, FakeView(canvas).link.effects.toList().size)
    }
}

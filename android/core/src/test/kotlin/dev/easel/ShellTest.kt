package dev.easel

import dev.easel.ffi.Effect
import dev.easel.ffi.Placement
import dev.easel.ffi.ViewEvent
import dev.easel.ffi.WebStorage
import dev.easel.shell.DownloadException
import dev.easel.shell.Frame
import dev.easel.shell.LoadProgress
import dev.easel.shell.download
import dev.easel.shell.frameIn
import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Assertions.assertFalse
import org.junit.jupiter.api.Test
import java.io.File
import java.net.URI

class ShellTest {
    private fun eventsOf(callbacks: LoadProgress.() -> Unit) = buildList { LoadProgress(7u, ::add).callbacks() }

    @Test
    fun `a jump to a fragment is no second load`() {
        val events = eventsOf {
            started("http://page/")
            finished()
            finished()
        }
        assertEquals(listOf(ViewEvent.Started(7u, "http://page/"), ViewEvent.Finished(7u)), events)
    }

    @Test
    fun `a load that finishes without a page has failed, once`() {
        assertEquals(listOf(ViewEvent.Failed(7u, null, "the address gave no page to show")), eventsOf { finished() })
        val refused = eventsOf {
            failed("bad certificate")
            finished()
        }
        assertEquals(listOf(ViewEvent.Failed(7u, null, "bad certificate")), refused)
    }

    @Test
    fun `a placement stays inside its view`() {
        fun frame(x: Double?, y: Double?, width: Double?, height: Double?) =
            Placement(x, y, width, height).frameIn(800, 1600, density = 2f)
        assertEquals(Frame(0, 0, 800, 1600), null.frameIn(800, 1600, density = 2f))
        assertEquals(Frame(20, 40, 200, 1560), frame(10.0, 20.0, 100.0, null))
        assertEquals(Frame(600, 0, 200, 1600), frame(5000.0, -5.0, 100.0, 9000.0))
        assertEquals(Frame(0, 0, 800, 1600), frame(5000.0, null, null, 0.0))
        assertEquals(Frame(3, 0, 1076, 2400), Placement(x = 1.0).frameIn(1079, 2400, density = 2.625f))
    }

    @Test
    fun `only a page on screen gets dialogs, and only ten in a row`() = withHost {
        val link = fakeView().link
        canvas.present(document())
        assertEquals(10, (1..100).count { link.allowsDialog().also { link.send(ViewEvent.DialogClosed) } })
        assertFalse(fakeView(host.canvas()).link.allowsDialog())
    }

    @Test
    fun `without profiles, local pages have host names of their own and outside ones are refused`() = withHost {
        val view = fakeView(storage = WebStorage.SHARED_WITH_APP)
        val first = document()
        listOf(first, document(), "", first).forEach { canvas.navigate(it) }
        val hosts = view.loads.map { URI(it.url).host }
        assertEquals(view.loads.map { it.localSite }, hosts)
        assertEquals(3 to hosts.first(), hosts.toSet().size to hosts.last())
        val refusal = assertFails("CANVAS_LOAD_FAILED") { canvas.navigate("https://example.test/") }
        assertContains(refusal.reason, "the app's own web data")
    }

    @Test
    fun `a PDF can be downloaded outside the web view, whether it is loaded or linked`() = withHost {
        val view = fakeView(storage = WebStorage.SHARED)
        val root = File(dir, "state/canvas").apply { mkdirs() }
        for (name in listOf("a.pdf", "a.html")) {
            File(root, name).writeText("Hello")
            canvas.navigate("/$name")
        }
        val (pdf, page) = view.loads.map { it.url }
        assertEquals(pdf, view.link.downloadUrl(URI(page).resolve("/a.pdf").toString()))
        assertEquals("127.0.0.1" to "Hello", URI(pdf).host to fetch(pdf).body)
    }

    @Test
    fun `a download is bounded, and its errors hold no token`() = withHost {
        val page = host.serve(document("x".repeat(200_000)))
        val url = page.url
        val file = File(dir, "download")
        download(url, file, maxBytes = 1_000_000)
        assertEquals(fetch(url).body, file.readText())

        assertContains(assertThrows<DownloadException> { download(url, file, 1_000) }.message, "1000 bytes")
        assertEquals(404, assertThrows<DownloadException> { download("$url.missing", file, 1_000) }.status)
        assertThrows<DownloadException> { download(file.toURI().toString(), File(dir, "copy"), 1_000_000) }
        page.close()
        assertFalse("/cap/" in assertThrows<DownloadException> { download(url, file, 1_000) }.stackTraceToString())
    }
}

package dev.easel

import dev.easel.ffi.CanvasState
import dev.easel.ffi.Effect
import dev.easel.ffi.ImageFormat
import kotlinx.coroutines.flow.first
import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Test
import javax.imageio.ImageIO

/** The public API, the real library and a real Chromium. */
class BrowserTest {
    @Test
    fun `a served form is fetched by its scoped URL, and a tap in a browser arrives`() = withHost {
        host.surfaces.push(FORM)
        val page = host.serve()
        assertContains(fetch(page.url).body, "<openclaw-a2ui-host")
        assertEquals(401, fetch(page.url.replace(Regex("/__openclaw__/cap/[^/]+"), "")).status)

        keep(Chromium(this)).run {
            open(page.url)
            order("type", "input", "Ada")
            order("click", "button")
        }
        val action = page.actions.first()
        assertEquals(listOf("send", "main", "send"), listOf(action.name, action.surfaceId, action.sourceComponentId))
        assertEquals("""{"name":"Ada"}""", action.contextJson)
    }

    @Test
    fun `all eight commands work as a gateway sends them`() = withHost {
        val view = chromiumView()
        val used = mutableSetOf<String>()
        suspend fun run(command: String, params: String? = null) = canvas.invoke(command.also(used::add), params)
        suspend fun shownText() = run("canvas.eval", """{"javaScript":"document.body.innerText.trim()"}""")

        val messages = text("Pushed").lines().joinToString(",")
        assertEquals("""{"ok":true,"surfaces":["main"]}""", run("canvas.a2ui.push", """{"messages":[$messages]}"""))
        assertEquals("""{"result":"Pushed"}""", shownText())
        assertEquals("""{"ok":true}""", run("canvas.a2ui.reset"))
        assertEquals(emptyList<String>(), host.surfaces.ids)
        val jsonl = text("Again").replace("\"", "\\\"").replace("\n", "\\n")
        run("canvas.a2ui.pushJSONL", """{"jsonl":"$jsonl"}""")
        assertEquals("""{"result":"Again"}""", shownText())
        assertContains(run("canvas.snapshot", """{"format":"png"}"""), """"base64":"iVBOR""")
        assertEquals(1, view.loads.size, "a push reloaded the page")

        run("canvas.navigate", """{"url":"${document("<p>A document")}"}""")
        assertEquals("""{"result":"A document"}""", shownText())
        run("canvas.hide")
        canvas.state.first { it == CanvasState.HIDDEN }
        run("canvas.present")
        canvas.state.first { it == CanvasState.VISIBLE }
        assertEquals(EaselCanvas.commands.toSet(), used)
    }

    @Test
    fun `typed text survives the background and a new view, and reaches the action`() = withHost {
        val first = chromiumView()
        assertEquals(listOf("main"), canvas.push(FORM).surfaces)
        first.type("input", "Ada")
        // The page sends an edit before a later tap, so the core has the text once the action is here.
        first.click("button")
        canvas.actions.first()

        first.link.setForeground(false)
        assertFails("NODE_BACKGROUND_UNAVAILABLE") { canvas.reset() }
        first.link.setForeground(true)
        // With the same text, this tap would be a repeat of the first.
        first.type("input", "!")
        first.click("button")
        assertEquals("""{"name":"Ada"}""", canvas.actions.first().contextJson.replace("!", ""))
        assertEquals(1, first.loads.size)

        chromiumView()
        // A command would take the paint of the old page for that of the new one.
        first.close()
        canvas.present()
        assertEquals("Ada", canvas.eval("document.querySelector('input').value").replace("!", ""))
        canvas.reset()
        assertEquals("null", canvas.eval("document.querySelector('input')"))
    }

    @Test
    fun `a document is evaluated, pictured and heard through the native channel`() = withHost {
        val view = chromiumView()
        canvas.present(
            document(
                """<body style="background:#00f"><button onclick="OpenClaw.sendUserAction({name:'hi'})">Hi</button>
                <script>status_ = new Promise(done => addEventListener('openclaw:a2ui-action-status', done))</script>""",
            ),
        )
        assertEquals(listOf("false", "0", ""), listOf("false", "Promise.resolve(0)", "''").map { canvas.eval(it) })
        assertContains(assertFails("CANVAS_EVAL_FAILED") { canvas.eval("missing()") }.reason, "missing")
        val picture = ImageIO.read(canvas.snapshot(ImageFormat.PNG).image.inputStream())
        assertEquals(0xFF0000FF.toInt(), picture.getRGB(200, 400))

        view.click("button")
        assertEquals("hi", canvas.actions.first().name)
        assertEquals("true", canvas.eval("status_.then(event => event.detail.ok)"))
    }

    @Test
    fun `present returns the page's errors`() = withHost {
        chromiumView()
        val warnings = canvas.present(document("<img src=gone.png><script>missing()</script>"))
        val thrown = "uncaught ReferenceError: missing is not defined at /:1"
        assertEquals(listOf(thrown, "failed to load /gone.png (HTTP 404)"), warnings)
    }

    @Test
    fun `a canvas and a served page show surfaces that are not the host's`() = withHost {
        val surfaces = keep(Surfaces())
        val own = host.canvas(surfaces = surfaces)
        chromiumView(own)
        own.push(text("Mine"))
        assertEquals("Mine", own.eval("document.body.innerText.trim()"))
        assertContains(fetch(host.serve(surfaces = surfaces).url).body, "Mine")
        assertEquals(listOf("main") to emptyList<String>(), surfaces.ids to host.surfaces.ids)
    }

    @Test
    fun `back closes a modal`() = withHost {
        val view = chromiumView()
        val parts = listOf(
            """{"id":"root","component":"Modal","trigger":"open","content":"inside"}""",
            """{"id":"open","component":"Button","child":"label","action":{"event":{"name":"open"}}}""",
            """{"id":"label","component":"Text","text":"Open"}""",
            """{"id":"inside","component":"Text","text":"Inside"}""",
        )
        canvas.push(surface(parts.joinToString(",")))
        view.click("button")
        view.await<Effect.ModalOpen> { it.open }
        view.link.closeModal()
        view.effects.first { effects -> !effects.filterIsInstance<Effect.ModalOpen>().last().open }
        // A push answers once the page has painted it, and so everything before it.
        canvas.push("""{"version":"v0.9","updateDataModel":{"surfaceId":"main","path":"/a","value":1}}""")
        assertEquals("false", canvas.eval("document.body.innerText.includes('Inside')"))
    }

    @Test
    fun `an inline canvas follows its document's height`() = withHost {
        val inline = host.inlineCanvas(document("""<!doctype html><body style="margin:0;height:300px">"""))
        val view = chromiumView(inline)
        view.await<Effect.ContentHeight> { it.height == 300.0 }
        inline.eval("document.body.style.height = '120px'")
        view.await<Effect.ContentHeight> { it.height == 120.0 }
    }
}

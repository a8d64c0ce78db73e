package dev.easel

import dev.easel.ffi.EaselException
import kotlinx.coroutines.flow.toList
import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Assertions.assertFalse
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.condition.EnabledOnOs
import org.junit.jupiter.api.condition.OS
import java.io.File
import java.nio.file.Files
import java.util.Locale

/** The test screen, and surfaces that have no host. */
class ScreenTest {
    @Test
    fun `the example form is filled in and sent`() = TestScreen().use { screen ->
        screen.push(File("examples/form.jsonl").readText())
        screen.type("Name", "Ada")
        screen.tap("Bar")
        screen.tap("Book the table")
        val action = screen.takeAction()
        assertEquals("book", action.name)
        assertContains(action.contextJson, """"name":"Ada"""")
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    fun `a screen and its surfaces open no port and start no thread, where a host does both`() {
        val (sockets, threads) = tcpSockets() to easelThreads()
        TestScreen(Surfaces()).use { screen ->
            screen.push(FORM)
            screen.tap("Send")
            screen.takeAction()
            assertEquals(0 to 0, (tcpSockets() - sockets).size to (easelThreads() - threads).size)
        }
        withHost {
            fetch(host.serve().url)
            assertFalse((tcpSockets() - sockets).isEmpty() || (easelThreads() - threads).isEmpty())
        }
    }

    @Test
    fun `each set of surfaces has its own content and locale`() {
        val number = """{"call":"formatNumber","args":{"value":1234.5,"decimals":1},"returnType":"string"}"""
        val outlines = listOf(Locale.GERMANY, Locale.UK).map { locale ->
            Surfaces().apply { setLocale(locale) }
        }.map { surfaces ->
            surfaces.push(surface("""{"id":"root","component":"Text","text":$number}"""))
            surfaces.use { it.outline() }
        }
        assertContains(outlines[0], "1.234,5")
        assertContains(outlines[1], "1,234.5")
    }

    @Test
    fun `closed surfaces end their messages, and cannot be given to anything`() = withHost {
        val surfaces = Surfaces().apply { close() }
        assertEquals(emptyList<String>(), surfaces.agentMessages.toList())
        val uses = listOf({ host.canvas(surfaces = surfaces) }, { host.serve(surfaces = surfaces) })
        for (use in uses) assertEquals("UNAVAILABLE", assertThrows<EaselException.Closed> { use() }.code)
        assertThrows<EaselException.Closed> { TestScreen(surfaces) }
    }

    /** The TCP sockets of this process, listening or connected, by their inode numbers. */
    private fun tcpSockets(): Set<String> {
        val own = File("/proc/self/fd").listFiles()!!.map { "${runCatching { Files.readSymbolicLink(it.toPath()) }}" }
        val tables = listOf("tcp", "tcp6").map { File("/proc/self/net/$it") }.filter(File::exists)
        val inodes = tables.flatMap { it.readLines().drop(1) }.map { it.trim().split(Regex(" +"))[9] }
        return inodes.filter { inode -> own.any { "socket:[$inode]" in it } }.toSet()
    }

    private fun easelThreads(): Set<File> = File("/proc/self/task").listFiles()!!
        .filter { runCatching { File(it, "comm").readText().startsWith("easel") }.getOrDefault(false) }.toSet()
}

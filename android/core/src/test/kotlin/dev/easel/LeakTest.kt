package dev.easel

import com.sun.management.UnixOperatingSystemMXBean
import org.junit.jupiter.api.Assertions.assertTrue
import org.junit.jupiter.api.Test
import java.io.File
import java.lang.management.ManagementFactory

class LeakTest {
    @Test
    fun `a thousand hosts leave no thread and no descriptor behind`() = withHost {
        val url = document()
        // Holding on to them keeps the garbage collector from hiding what `close` left open.
        val closed = mutableListOf<Any>()
        suspend fun cycle() = EaselHost(File(dir, "state")).use { host ->
            val canvas = host.canvas()
            closed.add(listOf(host, canvas, FakeView(canvas).also { it.startIn(this) }))
            canvas.present(url)
        }

        repeat(20) { cycle() }
        val (threads, descriptors) = threads() to descriptors()
        repeat(1_000) { cycle() }
        println("threads: $threads, then ${threads()}; descriptors: $descriptors, then ${descriptors()}")
        assertTrue(threads() <= threads + STILL_ENDING, "$threads threads became ${threads()}")
        assertTrue(descriptors() <= descriptors + STILL_ENDING, "$descriptors descriptors became ${descriptors()}")
    }

    // The JVM's own count misses the threads that Rust starts.
    private fun threads() = File("/proc/self/task").list()?.size
        ?: ProcessBuilder("ps", "-M", "${ProcessHandle.current().pid()}").start().inputReader().readLines().size

    private fun descriptors() =
        (ManagementFactory.getOperatingSystemMXBean() as UnixOperatingSystemMXBean).openFileDescriptorCount

    private companion object {
        /** A file watcher ends a moment after its host, with no event to wait for. A leak would leave far more. */
        const val STILL_ENDING = 100
    }
}

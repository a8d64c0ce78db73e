package dev.easel

import com.sun.management.UnixOperatingSystemMXBean
import kotlinx.coroutines.withTimeoutOrNull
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
        // A thread that has been told to end may not have gone yet.
        withTimeoutOrNull(30_000) {
            until { threads() <= threads + JVM_THREADS && descriptors() <= descriptors }
        }
        println("threads: $threads, then ${threads()}; descriptors: $descriptors, then ${descriptors()}")
        assertTrue(threads() <= threads + JVM_THREADS, "$threads threads became ${threads()}")
        assertTrue(descriptors() <= descriptors, "$descriptors descriptors became ${descriptors()}")
    }

    // The JVM's own count misses the threads that Rust starts.
    private fun threads() = File("/proc/self/task").list()?.size
        ?: ProcessBuilder("ps", "-M", "${ProcessHandle.current().pid()}").start().inputReader().readLines().size

    private fun descriptors() =
        (ManagementFactory.getOperatingSystemMXBean() as UnixOperatingSystemMXBean).openFileDescriptorCount

    private companion object {
        /** The JVM adds compiler and collector threads as it warms up. */
        val JVM_THREADS = 2 * Runtime.getRuntime().availableProcessors()
    }
}

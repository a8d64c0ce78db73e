// Prints the median nanoseconds of pushing the text of the file that its argument names.

import dev.easel.EaselHost
import java.io.File
import kotlin.io.path.createTempDirectory
import kotlin.system.measureNanoTime
import kotlin.time.Duration
import kotlin.time.Duration.Companion.seconds
import kotlin.time.TimeSource

fun main(args: Array<String>) {
    val messages = File(args.single()).readText()
    val dir = createTempDirectory("easel").toFile()
    EaselHost(dir).use { host ->
        fun timesFor(duration: Duration): List<Long> = buildList {
            val end = TimeSource.Monotonic.markNow() + duration
            while (end.hasNotPassedNow()) add(measureNanoTime { check(host.surfaces.push(messages).shown) })
        }
        // The JIT compiles the path first.
        timesFor(4.seconds)
        println(timesFor(2.seconds).sorted().let { it[it.size / 2] })
    }
    dir.deleteRecursively()
}

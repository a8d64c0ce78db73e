package dev.easel

import dev.easel.ffi.EaselException
import dev.easel.ffi.UserAction
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.CoroutineStart.UNDISPATCHED
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.cancelChildren
import kotlinx.coroutines.channels.Channel
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withTimeout
import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.DynamicTest.dynamicTest
import org.junit.jupiter.api.TestFactory
import java.io.File
import kotlin.time.Duration.Companion.minutes
import kotlin.time.Duration.Companion.seconds

/** Runs `tests/scenarios/screen.txt`, which explains its steps. Rust and Swift run the same file. */
class ScenarioTest {
    @TestFactory
    fun scenarios() = File("tests/scenarios/screen.txt").readText().split("\n= ").drop(1).map { scenario ->
        val lines = scenario.lines().filter(String::isNotEmpty)
        dynamicTest(lines.first()) {
            runBlocking {
                withTimeout(1.minutes) {
                    Run(this).use { run -> lines.drop(1).forEach { run.check(it) } }
                    coroutineContext.cancelChildren()
                }
            }
        }
    }
}

/** Collects a flow one event at a time, and stays inside its collector in between. */
private class Reader(scope: CoroutineScope, flow: Flow<Any>) {
    val asks = Channel<Unit>(Channel.UNLIMITED)
    val answers = Channel<Any>(Channel.UNLIMITED)
    val job = scope.launch(start = UNDISPATCHED) {
        flow.collect {
            answers.send(it)
            asks.receive()
        }
        answers.send("ended")
    }
}

private class Run(private val scope: CoroutineScope) : AutoCloseable {
    private var screen = TestScreen()
    private val readers = mutableMapOf<String, Reader>()
    private lateinit var lastAction: UserAction

    suspend fun check(step: String) {
        val words = step.substringBefore(" =>").split(" | ")
        if (" =>" !in step) return run { perform(words) }
        val result = try {
            "${perform(words)}"
        } catch (error: EaselException) {
            "${error.code}: ${error.reason}"
        }
        val expected = step.substringAfter(" =>").trim()
        assertEquals(expected, if (expected.endsWith("…")) result.take(expected.length - 1) + "…" else result, step)
    }

    private suspend fun perform(words: List<String>): Any = when (words[0]) {
        "open" -> open(if (words[1] == "manual") TestScreen(manualActionStatus = true) else TestScreen(Surfaces()))
        "load" -> screen.surfaces.push(File(words[1]).readText())
        "catalog" -> screen.surfaces.registerCatalog(File(words[1]).readText(), "")
        "push" -> "${screen.push(words[1]).messages} applied"
        "find" -> find(words[1], near = words.getOrNull(2))
        "findAll" -> screen.findAll(words[1], near = words.getOrNull(2)).size
        "type" -> screen.type(words[1], words[2], near = words.getOrNull(3))
        "tap" -> screen.tap(words[1], near = words.getOrNull(2))
        "closeModal" -> screen.closeModal()
        "setProperty" -> screen.setProperty(words[1], words[2], words[3])
        "trigger" -> screen.trigger(words[1], words[2])
        "takeAction" -> describe(screen.takeAction())
        "takeFailures" -> screen.takeFailures().joinToString("; ")
        "passTime" -> screen.passTime(words[1].toInt().seconds)
        "ask" -> readers[words[1]]?.asks?.send(Unit) ?: readers.set(words[1], Reader(scope, flow(words[2])))
        "answer" -> describe(readers.getValue(words[1]).answers.receive())
        "stop" -> readers.getValue(words[1]).job.cancelAndJoin()
        "report" -> screen.reportAction(lastAction, failure = words.getOrNull(1))
        "close" -> screen.close()
        else -> error("there is no step ${words[0]}")
    }

    private fun open(next: TestScreen) {
        screen.close()
        screen = next
    }

    private fun flow(name: String) = when (name) {
        "actions" -> screen.actions
        "links" -> screen.links
        else -> screen.surfaces.agentMessages
    }

    private fun find(text: String, near: String?) = screen.find(text, near).run {
        "$component #$id \"$label\" value=${value ?: "none"} enabled=$isEnabled problems=${problems.joinToString("; ")}"
    }

    private fun describe(event: Any): String {
        lastAction = event as? UserAction ?: return "$event"
        return "${lastAction.name} ${lastAction.contextJson}"
    }

    override fun close() = screen.close()
}

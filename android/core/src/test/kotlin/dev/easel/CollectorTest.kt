package dev.easel

import dev.easel.ffi.CanvasState
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.CoroutineStart.UNDISPATCHED
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.flow.first
import kotlinx.coroutines.flow.take
import kotlinx.coroutines.flow.toList
import kotlinx.coroutines.launch
import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Assertions.assertFalse
import org.junit.jupiter.api.Test
import java.util.concurrent.CopyOnWriteArrayList
import java.util.concurrent.CountDownLatch
import java.util.concurrent.atomic.AtomicInteger

/** Collectors that are late, throw, block or are cancelled. `ScenarioTest` has the rules that Swift shares. */
class CollectorTest {
    @Test
    fun `the page hears nothing of its action until a collector has taken it`() = withHost {
        val view = fakeView()
        canvas.present(document())
        view.post("order")
        // Effects keep their order, so a status would have come before this script.
        canvas.eval("1")
        assertFalse(view.effects.value.any { "a2ui-action-status" in "$it" })
        canvas.actions.first()
        assertContains(view.statusOf("order"), """"ok":true""")
    }

    @Test
    fun `a collector that throws leaves the next action to the next collector`() = withHost {
        val view = fakeView()
        canvas.present(document())
        listOf("first", "second").forEach { view.post(it) }
        assertThrows<IllegalStateException> { canvas.actions.collect { error("a bug") } }
        assertEquals("second", canvas.actions.first().name)
    }

    @Test
    fun `a collector that blocks holds up no command, and then gets every action in order`() = withHost {
        val view = fakeView()
        canvas.present(document())
        val (isBlocked, release) = CompletableDeferred<Unit>() to CountDownLatch(1)
        val (names, heard) = List(20) { "tap$it" } to CopyOnWriteArrayList<String>()
        // With no dispatcher, it would block the thread that woke it if the flow did not leave that thread.
        val collector = launch(Dispatchers.Unconfined) {
            canvas.actions.take(names.size).collect {
                heard += it.name
                isBlocked.complete(Unit)
                release.await()
            }
        }
        names.forEach { view.post(it) }
        isBlocked.await()
        canvas.navigate(document())
        assertEquals(names.take(1), heard)

        release.countDown()
        collector.join()
        assertEquals(names, heard)
    }

    @Test
    fun `a collector can run a command, and then close its own host`() = withHost {
        val view = fakeView()
        canvas.present(document())
        view.post("go")
        canvas.actions.collect {
            assertEquals("2", canvas.eval("1+1"))
            host.close()
        }
    }

    @Test
    fun `no action is lost when collectors are cancelled just as it arrives`() = withHost {
        val screen = keep(TestScreen()).apply { push(FORM) }
        val heard = AtomicInteger()
        repeat(1_000) {
            val collector = launch(Dispatchers.Default) { screen.actions.collect { heard.incrementAndGet() } }
            screen.type("Name", "$it")
            screen.tap("Send")
            collector.cancelAndJoin()
        }
        screen.close()
        assertEquals(1_000, heard.get() + screen.actions.toList().size)
    }

    @Test
    fun `the state is never stale, and its collectors hear of the close`() = withHost {
        fakeView()
        assertEquals(CanvasState.HIDDEN, canvas.state.value)
        val collector = launch(start = UNDISPATCHED) { canvas.state.first { it == CanvasState.DETACHED } }
        canvas.setEnabled(false)
        assertEquals(CanvasState.DISABLED, canvas.state.value)
        canvas.close()
        collector.join()
        assertEquals(CanvasState.DETACHED, canvas.state.first())
    }
}

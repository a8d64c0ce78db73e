package dev.easel

import kotlinx.coroutines.currentCoroutineContext
import kotlinx.coroutines.ensureActive
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.MutableStateFlow
import kotlinx.coroutines.flow.transformWhile
import kotlinx.coroutines.flow.update
import java.util.concurrent.ArrayBlockingQueue

/**
 * Keeps items until one collector takes them.
 *
 * A channel would lose the item that it hands to a collector as that is cancelled, as on rotation.
 */
internal class Mailbox<T : Any> {
    private val waiting = ArrayBlockingQueue<T>(CAPACITY)
    private val posts = MutableStateFlow(0L)

    val items: Flow<T> = posts.transformWhile { count ->
        while (true) {
            currentCoroutineContext().ensureActive()
            emit(waiting.poll() ?: break)
        }
        count != CLOSED
    }

    /** False if the mailbox is full or closed. */
    fun offer(item: T): Boolean {
        if (posts.value == CLOSED || !waiting.offer(item)) return false
        posts.update { if (it == CLOSED) it else it + 1 }
        return true
    }

    /** Ends [items] once it has given out what is waiting. */
    fun close() {
        posts.value = CLOSED
    }

    private companion object {
        const val CAPACITY = 256
        const val CLOSED = -1L
    }
}

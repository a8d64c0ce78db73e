// Not androidx, but what its test runner runs.
package org.junit

annotation class Test

object Assert {
    fun assertEquals(expected: Any?, actual: Any?): Unit = TODO()

    fun assertTrue(condition: Boolean): Unit = TODO()
}

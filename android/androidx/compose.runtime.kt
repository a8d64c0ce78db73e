package androidx.compose.runtime

@Target(AnnotationTarget.FUNCTION, AnnotationTarget.TYPE)
annotation class Composable

interface RememberObserver {
    fun onRemembered()

    fun onForgotten()

    fun onAbandoned()
}

@Composable
fun <T> remember(key1: Any?, key2: Any?, calculation: () -> T): T = TODO()

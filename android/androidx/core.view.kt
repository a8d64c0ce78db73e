package androidx.core.view

import android.view.View
import android.view.Window
import androidx.core.graphics.Insets

fun interface OnApplyWindowInsetsListener {
    fun onApplyWindowInsets(v: View, insets: WindowInsetsCompat): WindowInsetsCompat
}

object ViewCompat {
    fun getRootWindowInsets(view: View): WindowInsetsCompat? = TODO()

    fun setOnApplyWindowInsetsListener(view: View, listener: OnApplyWindowInsetsListener?): Unit = TODO()
}

object WindowCompat {
    fun getInsetsController(window: Window, view: View): WindowInsetsControllerCompat = TODO()
}

class WindowInsetsCompat {
    fun getInsets(typeMask: Int): Insets = TODO()

    fun inset(insets: Insets): WindowInsetsCompat = TODO()

    object Type {
        fun displayCutout(): Int = TODO()

        fun ime(): Int = TODO()

        fun systemBars(): Int = TODO()
    }
}

class WindowInsetsControllerCompat {
    var systemBarsBehavior: Int = TODO()

    fun hide(types: Int): Unit = TODO()

    companion object {
        const val BEHAVIOR_SHOW_TRANSIENT_BARS_BY_SWIPE: Int = 2
    }
}

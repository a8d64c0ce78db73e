package dev.easel.view

import android.view.View
import android.view.ViewTreeObserver.OnGlobalLayoutListener
import androidx.core.view.ViewCompat
import androidx.core.view.WindowInsetsCompat
import androidx.core.view.WindowInsetsCompat.Type

/**
 * Keeps this view padded by as much of it as the keyboard, the system bars and a cutout cover.
 *
 * It measures the overlap instead of trusting the insets that reach the view, so the result is right
 * whether or not the app has made room already.
 */
internal fun View.padForSafeArea(isWanted: () -> Boolean) {
    val update = OnGlobalLayoutListener { if (isWanted()) padByOverlap() else setPadding(0, 0, 0, 0) }
    addOnAttachStateChangeListener(
        object : View.OnAttachStateChangeListener {
            override fun onViewAttachedToWindow(view: View) = viewTreeObserver.addOnGlobalLayoutListener(update)

            override fun onViewDetachedFromWindow(view: View) = viewTreeObserver.removeOnGlobalLayoutListener(update)
        },
    )
    // Compose resizes views without a layout pass of the window.
    addOnLayoutChangeListener { _, _, _, _, _, _, _, _, _ -> post(update::onGlobalLayout) }
    // Recent WebViews would make room for the same insets a second time.
    ViewCompat.setOnApplyWindowInsetsListener(this) { _, insets ->
        if (isWanted()) insets.inset(insets.covered()) else insets
    }
}

private fun WindowInsetsCompat.covered() = getInsets(Type.systemBars() or Type.displayCutout() or Type.ime())

private fun View.padByOverlap() {
    val insets = ViewCompat.getRootWindowInsets(this)?.covered() ?: return
    val (left, top) = IntArray(2).also(::getLocationInWindow)
    fun overlap(inset: Int, gap: Int): Int = (inset - gap).coerceIn(0, inset)
    setPadding(
        overlap(insets.left, left),
        overlap(insets.top, top),
        overlap(insets.right, rootView.width - left - width),
        overlap(insets.bottom, rootView.height - top - height),
    )
}

package dev.easel.view

import android.app.Activity
import android.graphics.Bitmap
import android.graphics.Canvas
import android.graphics.Rect
import android.os.Handler
import android.os.Looper
import android.view.PixelCopy
import android.view.View
import android.view.WindowManager.LayoutParams.FLAG_SECURE
import dev.easel.ffi.Effect
import dev.easel.ffi.ImageFormat
import dev.easel.ffi.ViewEvent
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.withContext
import java.io.ByteArrayOutputStream
import kotlin.math.roundToInt
import kotlin.math.sqrt

private const val MAX_PIXELS = 16_000_000f

/** Pictures this view as it is on its next frame. */
internal suspend fun View.picture(order: Effect.Capture): ViewEvent {
    awaitDrawn()
    if (width == 0 || height == 0) return ViewEvent.CaptureFailed(order.request, "the canvas's view has no size")
    val scale = minOf(1f, order.maxWidth.toFloat() / width, sqrt(MAX_PIXELS / width / height))
    fun scaled(size: Int): Int = (size * scale).roundToInt().coerceAtLeast(1)
    val bitmap = Bitmap.createBitmap(scaled(width), scaled(height), Bitmap.Config.ARGB_8888)
    if (!copyFromWindow(bitmap)) draw(Canvas(bitmap).apply { scale(scale, scale) })

    val format = if (order.format == ImageFormat.PNG) Bitmap.CompressFormat.PNG else Bitmap.CompressFormat.JPEG
    val image = ByteArrayOutputStream()
    withContext(Dispatchers.Default) { bitmap.compress(format, (order.quality * 100).roundToInt(), image) }
    return ViewEvent.Captured(order.request, image.toByteArray(), bitmap.width.toUInt())
}

/** The second frame begins only after the first has been drawn. */
internal suspend fun View.awaitDrawn() {
    val drawn = CompletableDeferred<Unit>()
    invalidate()
    postOnAnimation { postOnAnimation { drawn.complete(Unit) } }
    drawn.await()
}

/** Unlike `draw`, this includes video and GPU canvases, but it needs all of the view on screen. */
private suspend fun View.copyFromWindow(bitmap: Bitmap): Boolean {
    val window = context.find<Activity>()?.window?.takeIf { it.peekDecorView() === rootView } ?: return false
    val area = Rect().also(::getGlobalVisibleRect)
    if (area.width() != width || area.height() != height || window.attributes.flags and FLAG_SECURE != 0) return false
    val status = CompletableDeferred<Int>()
    try {
        PixelCopy.request(window, area, bitmap, { status.complete(it) }, Handler(Looper.getMainLooper()))
    } catch (_: IllegalArgumentException) {
        // The window has lost its surface.
        return false
    }
    return status.await() == PixelCopy.SUCCESS
}

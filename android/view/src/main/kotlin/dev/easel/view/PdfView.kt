package dev.easel.view

import android.content.Context
import android.graphics.Bitmap
import android.graphics.Canvas
import android.graphics.Color
import android.graphics.Paint
import android.graphics.PointF
import android.graphics.RectF
import android.view.MotionEvent
import android.view.ScaleGestureDetector
import android.view.VelocityTracker
import android.view.View
import android.widget.OverScroller
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.Job
import kotlinx.coroutines.launch
import kotlin.math.roundToInt

/** A PDF's pages, one below the other, to scroll and pinch. Only those on screen are in memory. */
internal class PdfView(context: Context, private val pdf: PdfFile, private val scope: CoroutineScope) : View(context) {
    // Where each page begins, and where the last ends, in page widths.
    private val tops = pdf.pageHeights.runningFold(0f) { top, height -> top + height + GAP }
    private val bitmaps = mutableMapOf<Int, Bitmap>()
    private val paint = Paint(Paint.FILTER_BITMAP_FLAG).apply { color = Color.WHITE }
    private val scroller = OverScroller(context)
    private val velocity = VelocityTracker.obtain()
    private val pinching = ScaleGestureDetector(context, Pinch())
    private var finger: PointF? = null
    private var zoom = 1f
    private var wanted: Pair<List<Int>, Int>? = null
    private var rendering: Job? = null

    private val pageWidth: Float get() = width * zoom
    private val maxScrollX: Int get() = (computeHorizontalScrollRange() - width).coerceAtLeast(0)
    private val maxScrollY: Int get() = (computeVerticalScrollRange() - height).coerceAtLeast(0)

    /** The first page's height, as a multiple of its width. */
    val firstPageHeight: Float = pdf.pageHeights.firstOrNull() ?: 0f

    /** Returns once the pages on screen are sharp. */
    suspend fun awaitReadyToDraw() {
        renderVisiblePages()
        rendering?.join()
    }

    override fun onDraw(canvas: Canvas) {
        canvas.drawColor(Color.GRAY)
        for (page in visiblePages()) {
            val area = RectF(0f, tops[page] * pageWidth, pageWidth, (tops[page + 1] - GAP) * pageWidth)
            canvas.drawRect(area, paint)
            bitmaps[page]?.let { canvas.drawBitmap(it, null, area, paint) }
        }
        if (!pinching.isInProgress) renderVisiblePages()
    }

    override fun onTouchEvent(event: MotionEvent): Boolean {
        pinching.onTouchEvent(event)
        velocity.addMovement(event)
        val single = PointF(event.x, event.y).takeIf { event.pointerCount == 1 && !pinching.isInProgress }
        when (event.actionMasked) {
            MotionEvent.ACTION_DOWN -> {
                scroller.forceFinished(true)
                parent?.requestDisallowInterceptTouchEvent(true)
            }

            MotionEvent.ACTION_MOVE -> single?.let(::drag)

            MotionEvent.ACTION_UP -> if (finger != null) fling()
        }
        finger = single
        return true
    }

    override fun onSizeChanged(w: Int, h: Int, oldw: Int, oldh: Int) {
        if (oldw > 0) moveTo(scrollX.toFloat() * w / oldw, scrollY.toFloat() * w / oldw)
    }

    override fun computeScroll() {
        if (scroller.computeScrollOffset()) moveTo(scroller.currX.toFloat(), scroller.currY.toFloat())
    }

    override fun computeHorizontalScrollRange(): Int = pageWidth.roundToInt()

    override fun computeVerticalScrollRange(): Int = ((tops.last() - GAP) * pageWidth).roundToInt()

    private fun visiblePages(): List<Int> = pdf.pageHeights.indices.filter {
        tops[it + 1] * pageWidth > scrollY && tops[it] * pageWidth < scrollY + height
    }

    private fun renderVisiblePages() {
        val pages = visiblePages()
        val pixels = pageWidth.roundToInt()
        if (wanted == pages to pixels) return
        wanted = pages to pixels
        bitmaps.keys.retainAll(pages.toSet())
        rendering?.cancel()
        rendering = scope.launch {
            for (page in pages.filter { bitmaps[it]?.width != pixels }) {
                bitmaps[page] = pdf.render(page, pixels) ?: continue
                invalidate()
            }
        }
    }

    private fun moveTo(x: Float, y: Float) {
        scrollTo(x.roundToInt().coerceIn(0, maxScrollX), y.roundToInt().coerceIn(0, maxScrollY))
        postInvalidateOnAnimation()
    }

    private fun drag(to: PointF) {
        val from = finger ?: return
        // At either end, a list around the canvas takes over.
        val isAtEnd = to.y != from.y && !canScrollVertically(if (to.y > from.y) -1 else 1)
        parent?.requestDisallowInterceptTouchEvent(zoom > 1f || !isAtEnd)
        moveTo(scrollX + from.x - to.x, scrollY + from.y - to.y)
    }

    private fun fling() {
        velocity.computeCurrentVelocity(1000)
        val (x, y) = -velocity.xVelocity.toInt() to -velocity.yVelocity.toInt()
        scroller.fling(scrollX, scrollY, x, y, 0, maxScrollX, 0, maxScrollY)
        postInvalidateOnAnimation()
    }

    private inner class Pinch : ScaleGestureDetector.SimpleOnScaleGestureListener() {
        override fun onScale(detector: ScaleGestureDetector): Boolean {
            val before = zoom
            zoom = (zoom * detector.scaleFactor).coerceIn(1f, MAX_ZOOM)
            fun around(focus: Float, scroll: Int): Float = (scroll + focus) * zoom / before - focus
            moveTo(around(detector.focusX, scrollX), around(detector.focusY, scrollY))
            return true
        }

        override fun onScaleEnd(detector: ScaleGestureDetector) = invalidate()
    }

    private companion object {
        const val GAP = 0.02f
        const val MAX_ZOOM = 4f
    }
}

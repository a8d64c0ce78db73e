package dev.easel.shell

import dev.easel.ffi.Placement
import dev.easel.ffi.placementFrame
import kotlin.math.roundToInt

/** A rectangle in pixels: its [left] and [top] edges, its [width] and its [height]. */
data class Frame(val left: Int, val top: Int, val width: Int, val height: Int)

/** Where a placement in dp lies in a view of this size in pixels. Null fills the view. */
fun Placement?.frameIn(width: Int, height: Int, density: Float): Frame {
    val scale = density.toDouble()
    val dp = placementFrame(this ?: Placement(), width / scale, height / scale)
    fun pixels(edge: Double): Int = (edge * scale).roundToInt()
    // Rounding the edges, and not the lengths, keeps the frame inside the view.
    val (left, top) = pixels(dp.x) to pixels(dp.y)
    return Frame(left, top, pixels(dp.x + dp.width) - left, pixels(dp.y + dp.height) - top)
}

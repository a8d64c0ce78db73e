package dev.easel.view

import android.content.Context
import dev.easel.EaselHost
import java.io.File

/** A host that keeps its documents among the app's private files. Make one, in the `Application`. */
fun Context.easelHost(): EaselHost = EaselHost(File(filesDir, "easel"))

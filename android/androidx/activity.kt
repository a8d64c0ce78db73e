package androidx.activity

import android.app.Activity
import android.view.View
import androidx.activity.result.ActivityResultRegistry
import androidx.activity.result.ActivityResultRegistryOwner
import androidx.lifecycle.Lifecycle
import androidx.lifecycle.LifecycleOwner

open class ComponentActivity :
    Activity(),
    ActivityResultRegistryOwner,
    OnBackPressedDispatcherOwner {
    final override val activityResultRegistry: ActivityResultRegistry get() = TODO()
    final override val onBackPressedDispatcher: OnBackPressedDispatcher get() = TODO()
    override val lifecycle: Lifecycle get() = TODO()
}

fun ComponentActivity.enableEdgeToEdge(): Unit = TODO()

abstract class OnBackPressedCallback(enabled: Boolean) {
    var isEnabled: Boolean = enabled

    abstract fun handleOnBackPressed()

    fun remove(): Unit = TODO()
}

class OnBackPressedDispatcher {
    fun addCallback(onBackPressedCallback: OnBackPressedCallback): Unit = TODO()
}

interface OnBackPressedDispatcherOwner : LifecycleOwner {
    val onBackPressedDispatcher: OnBackPressedDispatcher
}

fun View.findViewTreeOnBackPressedDispatcherOwner(): OnBackPressedDispatcherOwner? = TODO()

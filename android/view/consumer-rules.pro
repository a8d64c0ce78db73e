# JNA finds classes, fields and methods by name, from native code and by reflection.
-keep class com.sun.jna.** { *; }
-keep class * extends com.sun.jna.** { *; }
-keep class dev.easel.ffi.** { *; }

# A structure's field order is an annotation, which R8's full mode would drop.
-keepattributes RuntimeVisibleAnnotations,AnnotationDefault,InnerClasses,EnclosingMethod,Signature

# JNA's desktop half names classes that Android lacks.
-dontwarn java.awt.**

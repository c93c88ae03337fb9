/* The colours that mean something on an Apple timeline. They are darker or stronger than those of model_style_for(),
 * which only tell neighbours apart, so that no function or thread looks like an entry of the legend. */
#ifndef APPLE_VIEW_COLORS_H
#define APPLE_VIEW_COLORS_H

#define COLOR_BSD_CALL "#2160dd"
#define COLOR_MACH_CALL "#7d3fe0"
#define COLOR_FAILED_CALL "#d01c1c"
#define COLOR_FAULT "#b05200"
#define COLOR_SAMPLE "#00788c"
#define COLOR_OTHER_EVENT "#666666"
#define COLOR_RUNNING "#157f3c"
#define COLOR_LOG "#4a5c9e"
#define COLOR_ERROR_LOG "#d1125f"
#define COLOR_LAUNCH "#f0b400"

/* Only runs of Instruments have these two, and they have no calls and no other events. */
#define COLOR_AFTER_LAUNCH COLOR_OTHER_EVENT
#define COLOR_SIGNPOST COLOR_MACH_CALL

/* A counter is drawn paler than its colour, so these are the strongest. */
#define COLOR_COUNTER "#1f55ff"
#define COLOR_CPU_USAGE "#00a800"

#endif

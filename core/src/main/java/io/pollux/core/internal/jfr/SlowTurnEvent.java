package io.pollux.core.internal.jfr;

import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Threshold;

/** One busy stretch of a loop. */
@Name("io.pollux.SlowTurn")
@Label("Slow Turn")
@Description("A loop went this long without looking for I/O")
@Category("Pollux")
@Threshold("20 ms")
@StackTrace(false)
public final class SlowTurnEvent extends Event {}

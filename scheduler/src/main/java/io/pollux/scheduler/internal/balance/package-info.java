/** Chooses among pools, and sets failing ones aside. */
@NullMarked
package io.pollux.scheduler.internal.balance;

import org.jspecify.annotations.NullMarked;

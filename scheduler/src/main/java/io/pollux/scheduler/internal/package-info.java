/** The threads, queues and limits under the scheduler, which know nothing of its protocols. */
package io.pollux.scheduler.internal;

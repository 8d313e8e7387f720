/** How a stream socket comes about: by listening and accepting, by dialling, or as a pipe. */
package io.pollux.core.internal.connect;

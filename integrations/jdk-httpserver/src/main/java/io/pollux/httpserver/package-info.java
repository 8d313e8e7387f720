/** The provider that puts {@code com.sun.net.httpserver} on Pollux. */
package io.pollux.httpserver;

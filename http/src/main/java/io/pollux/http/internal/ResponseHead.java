package io.pollux.http.internal;

/**
 * What comes before the body of a response.
 *
 * @param length of the body, or {@link Fields#UNKNOWN_LENGTH}
 */
public record ResponseHead(int status, Fields fields, long length) {}

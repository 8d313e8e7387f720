/** The parsers of forms and of the fields that describe them. */
package io.pollux.web.internal;

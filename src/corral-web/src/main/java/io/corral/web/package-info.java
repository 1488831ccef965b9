/** Corral's HTTP API and status page, for an application's own server. */
@NullMarked
package io.corral.web;

import org.jspecify.annotations.NullMarked;

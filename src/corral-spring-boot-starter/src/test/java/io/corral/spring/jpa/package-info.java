/** A whole application on PostgreSQL, with JPA, a web server, Actuator and security. */
package io.corral.spring.jpa;

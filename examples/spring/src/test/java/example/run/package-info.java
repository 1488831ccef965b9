/** The programs behind {@code scripts/spring}. They use the shop and Corral's test fixtures. */
package example.run;

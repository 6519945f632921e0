/* Kills or pauses a program of some site every few seconds. */
#ifndef SOAK_HAVOC_H
#define SOAK_HAVOC_H

/* A restart hides a leak, so this site's programs are paused and never killed. */
int havoc_spared_site(void);

/* Strikes, and ends pauses, as is due by this time of the run. */
void havoc_wreak(double now_s);

/* Ends the pauses. */
void havoc_cease(void);

/* How often the programs with this in their names have been killed or paused; or killed. */
unsigned havoc_blows(const char *word);
unsigned havoc_kills(const char *word);

/* No program has ended but those that were killed, and each of those has been started again. */
void havoc_check(void);

#endif

/* One of each thing that a release stores or sends, from a short exercise. See docs/promises.md.
 *
 *   site/          a site after a crash, so with a checkpoint, a journal and an unsealed history
 *   saved.dts      from `dtctl save`
 *   sealed.dth     from `dtctl history --save`
 *   archive        what a reset left of the ground
 *   links.pcap     what the Terrain and Fluid Services sent to a link
 *   attach.pdu, remote.pdu
 *   database       the memory of a database
 *   answers.txt    commands, each after "$ ", and what they printed at the site
 */
#ifndef TESTS_SAMPLES_H
#define TESTS_SAMPLES_H

/* What the exercise does, where nothing else reaches. */
#define SAMPLE_BASE_M 10   /* the height of the terrain, but for a ditch and a pond */
#define SAMPLE_MOUND_M 1.5 /* added at 5, 5 before the save */
#define SAMPLE_LATE_M 0.25 /* added at 5, 15 after it, and only in the journal */
#define SAMPLE_DIS_ID "7:8"

/* Writes them into the folder `samples`, with this release's programs. */
void samples_make(void);

#endif

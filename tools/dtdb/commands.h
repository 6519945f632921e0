/* The commands of dtdb, each in the file of its name. */
#ifndef DTDB_COMMANDS_H
#define DTDB_COMMANDS_H

int info_command(int argc, char **argv);
int convert_command(int argc, char **argv);
int surface_command(int argc, char **argv);
int fractal_command(int argc, char **argv);
int burn_command(int argc, char **argv);
int compare_command(int argc, char **argv);
int viewshed_command(int argc, char **argv);

#endif

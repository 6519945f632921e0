/* The commands of dtdb, each in the file of its name. */
#ifndef DTDB_COMMANDS_H
#define DTDB_COMMANDS_H

int command_info(int argc, char **argv);
int command_convert(int argc, char **argv);
int command_surface(int argc, char **argv);
int command_fractal(int argc, char **argv);
int command_burn(int argc, char **argv);
int command_compare(int argc, char **argv);
int command_viewshed(int argc, char **argv);

#endif

// What the game in `squares/` looks like. A player named "Red" is red, and the others are green.

export const [RED, GREEN, WHITE, BADGE] = [0xff0000, 0x00ff00, 0xffffff, 0x0000ff];
export const TITLE = '<b>Squares</b> & "co" {server}';

export const inTheMiddle = ({ x }) => Math.abs(x - 0.5) < 0.01;
export const onTheLeft = ({ x }) => x < 0.3;
export const onTheRight = ({ x }) => x > 0.7;

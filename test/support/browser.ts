import { chromium } from 'playwright-core';
import { findOnPath } from './on-path.ts';

export const chromiumPath = findOnPath(['chromium', 'chromium-browser', 'google-chrome'], "the dashboard's pages");

export function launchBrowser() {
  return chromium.launch({ executablePath: chromiumPath, args: ['--disable-gpu', '--disable-quic'] });
}
